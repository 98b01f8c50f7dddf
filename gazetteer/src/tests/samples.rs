//! Small GeoNames and GNIS files, written in short.

/// A GeoNames file of towns from `name|alternates|lat|lon|country|region|county|population`, numbered from 1.
pub fn geonames(rows: &str) -> String {
    let mut file = String::new();
    for (row, id) in rows.trim().lines().zip(1..) {
        let cells: Vec<&str> = row.trim().split('|').collect();
        let [name, alternates, lat, lon, country, region, county, population] = cells[..] else { panic!("{row}") };
        file += &format!("{id}\t{name}\t{name}\t{alternates}\t{lat}\t{lon}\tP\tPPL\t");
        file += &format!("{country}\t\t{region}\t{county}\t\t\t{population}\t\t0\tUTC\t2024-01-01\n");
    }
    file
}

/// A GNIS file from `name|class|state|county|county code|lat|lon`, numbered from 1.
pub fn gnis(rows: &str) -> String {
    let mut file = String::from(
        "\u{feff}feature_id|feature_name|feature_class|state_name|county_name|county_numeric|prim_lat_dec|prim_long_dec",
    );
    for (row, id) in rows.trim().lines().zip(1..) {
        file += &format!("\r\n{id}|{}", row.trim());
    }
    file
}

pub const TOWNS: &str = "
    Paris|Parigi,Париж,巴黎|48.853|2.349|FR|11|75|2138551
    Paris||33.661|-95.556|US|TX|277|24782
    Springfield||37.215|-93.298|US|MO|077|166810
    Springfield||39.802|-89.644|US|IL|167|114394
    San Francisco||37.775|-122.419|US|CA|075|864816
    Toronto||43.7|-79.416|CA|08||2600000
    Salem||11.654|78.155|IN|25||778396
    Salem||38.606|-86.101|US|IN|175|6217
    St. Louis||38.627|-90.198|US|MO|510|315685
    Fort Wayne||41.131|-85.129|US|IN|003|260326
    Saint-Étienne||45.434|4.39|FR|84|42|176280
    New York City|New York,NYC|40.714|-74.006|US|NY||8804190
    Philadelphia||39.952|-75.164|US|PA|101|1576251
    Port Washington||40.826|-73.698|US|NY|059|15846
    Port Angeles||48.118|-123.431|US|WA|009|19448
    La Grange||41.805|-87.869|US|IL|031|15723
    LaGrange||33.039|-85.031|US|GA|285|29588
    Rockford||43.05219|-92.94853|US|IA|067|844
    Marble Rock||42.965|-92.868|US|IA|067|600";

pub const FEATURES: &str = "
    Springfield|Populated Place|Illinois|Sangamon|167|39.8017|-89.6437
    Springfield|Stream|Utah|Utah|049|40.1|-111.6
    New York|Populated Place|New York|New York|061|40.7143|-74.006
    Rockford|Populated Place|Iowa|Floyd|067|43.0522|-92.9485
    Crossroads|Populated Place|Iowa|Floyd|067|43.01|-93.0
    Mount Timpanogos|Summit|Utah|Utah|049|40.391|-111.646
    Lake Tahoe|Lake|California|Placer|061|39.089|-120.05
    Mill Creek|Stream|Iowa|Floyd|067|43.1|-92.94853
    Mill Creek|Stream|Iowa|Floyd|067|42.965|-92.8
    Utuado|Populated Place|Puerto Rico|Utuado|141|18.266|-66.7
    \"Old\" Bayou|Stream|Louisiana|Caddo|017|32.5|-93.8";
