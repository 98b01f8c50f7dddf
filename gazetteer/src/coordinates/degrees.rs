//! Latitude and longitude in degrees, with or without minutes, seconds and compass letters.

const LON: usize = 0;
const LAT: usize = 1;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Number(&'a str),
    /// A compass letter or a label such as "lat", with the sign that a letter gives.
    Side {
        axis: usize,
        sign: Option<f64>,
    },
    Comma,
}

/// The `[lon, lat]` points that the text can mean: two where nothing but convention puts the latitude first.
pub fn pair(text: &str) -> Vec<[f64; 2]> {
    let text = plain(text);
    let is_wkt = text.starts_with("point");
    let text = text.trim_start_matches("point").trim_start_matches("geo:");
    let has_decimal_commas = !text.contains('.') && text.contains([' ', ';']);
    let Some(tokens) = tokens(text, has_decimal_commas) else { return Vec::new() };

    let split = |at: usize| {
        let rest = &tokens[at..];
        let (first, second) = (one(&tokens[..at])?, one(rest.strip_prefix(&[Token::Comma]).unwrap_or(rest))?);
        // Without a comma, only symmetry says where the first angle ends.
        let is_side = |token: &Token| matches!(token, Token::Side { .. });
        let is_alike = is_side(&tokens[0]) == is_side(&rest[0])
            && first.1.is_some() == second.1.is_some()
            && (first.1.is_some() || at == rest.len());
        (rest[0] == Token::Comma || is_alike).then_some((first, second))
    };
    let Some(((first, first_axis), (second, second_axis))) = (1..tokens.len()).find_map(split) else {
        return Vec::new();
    };
    let orders = [(LAT, [second, first]), (LON, [first, second])].into_iter().filter(|&(axis, [lon, lat])| {
        let is_allowed = first_axis.is_none_or(|given| given == axis) && second_axis != Some(axis);
        is_allowed && !(is_wkt && axis == LAT) && lon.abs() <= 180.0 && lat.abs() <= 90.0
    });
    let mut points: Vec<[f64; 2]> = orders.map(|(_, point)| point).collect();
    points.dedup();
    points
}

/// One cell of a table. `axis` is 0 for a longitude and 1 for a latitude.
pub fn angle(text: &str, axis: usize) -> Option<f64> {
    text.parse().ok().filter(|degrees: &f64| degrees.is_finite()).or_else(|| {
        let text = plain(text);
        // A spreadsheet's accounting format writes -111.5 as (111.5).
        let negative = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).map(|text| format!("-{text}"));
        let (degrees, given) = one(&tokens(&negative.unwrap_or(text), true)?)?;
        given.is_none_or(|given| given == axis).then_some(degrees)
    })
}

fn plain(text: &str) -> String {
    let narrow = |letter| match letter {
        '−' | '–' => '-',
        // The full-width forms that East Asian keyboards type.
        '！'..='～' => char::from((letter as u32 - 0xfee0) as u8),
        _ => letter,
    };
    text.trim().chars().map(narrow).collect::<String>().to_lowercase()
}

fn tokens(mut text: &str, has_decimal_commas: bool) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut after_minutes = false;
    while let Some(first) = text.chars().next() {
        let length = match first {
            '0'..='9' | '-' | '+' | '.' => {
                let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
                let whole = digits(1);
                let has_point = text[whole..].starts_with('.')
                    || has_decimal_commas && text[whole..].starts_with(',') && digits(whole + 1) > whole + 1;
                let length = if has_point { digits(whole + 1) } else { whole };
                tokens.push(Token::Number(&text[..length]));
                length
            }
            'a'..='z' => {
                // In "21.1sN" the s is for seconds.
                let skipped = usize::from(std::mem::take(&mut after_minutes) && first == 's');
                let length = text.bytes().take_while(u8::is_ascii_lowercase).count();
                let side = |axis, sign| Some(Token::Side { axis, sign });
                tokens.extend(match &text[skipped..length] {
                    "n" | "north" => side(LAT, Some(1.0)),
                    "s" | "south" => side(LAT, Some(-1.0)),
                    "e" | "east" => side(LON, Some(1.0)),
                    "w" | "west" => side(LON, Some(-1.0)),
                    "lat" | "latitude" => side(LAT, None),
                    "lon" | "lng" | "long" | "longitude" => side(LON, None),
                    "m" => {
                        after_minutes = text[length..].trim_start().starts_with(|next: char| next.is_ascii_digit());
                        None
                    }
                    "" | "d" | "deg" | "min" | "sec" => None,
                    _ => return None,
                });
                length
            }
            ',' | ';' | '/' => {
                tokens.push(Token::Comma);
                1
            }
            _ if first.is_whitespace() || "°º˚'′’‘\"″”“:=()[]@".contains(first) => first.len_utf8(),
            _ => return None,
        };
        text = &text[length..];
    }
    Some(tokens)
}

/// One angle, and its axis if the tokens name it.
fn one(tokens: &[Token]) -> Option<(f64, Option<usize>)> {
    let (mut axis, mut sign, mut numbers) = (None, None, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match *token {
            Token::Number(number) => numbers.push(number),
            Token::Side { axis: this, sign: given } if at == 0 || at == tokens.len() - 1 && given.is_some() => {
                if axis.replace(this).is_some_and(|other| other != this) || sign.is_some() {
                    return None;
                }
                sign = given;
            }
            _ => return None,
        }
    }
    // GNIS and flight plans run the three parts together: 0740240W.
    if let [packed] = numbers[..]
        && let whole @ 6..=7 = packed.bytes().take_while(u8::is_ascii_digit).count()
        && sign.is_some()
    {
        numbers = vec![&packed[..whole - 4], &packed[whole - 4..whole - 2], &packed[whole - 2..]];
    }
    let is_negative = numbers.first()?.starts_with('-');
    let mut degrees = 0.0;
    for (at, number) in numbers.iter().enumerate() {
        let value: f64 = number.replace(',', ".").parse().ok()?;
        let is_part = at == 0 || at < 3 && value < 60.0 && !number.starts_with(['-', '+']);
        if !is_part || at + 1 < numbers.len() && value.fract() != 0.0 {
            return None;
        }
        degrees += value.abs() / 60_f64.powi(at as i32);
    }
    match sign {
        Some(1.0) if is_negative => None,
        _ => Some((degrees * sign.unwrap_or(if is_negative { -1.0 } else { 1.0 }), axis)),
    }
}
