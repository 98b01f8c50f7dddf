"""usage: validate_stac.py SCHEMA_FOLDER OPTION...

Runs stac-api-validator with those options, on a server on this machine, and with no network. Its checks are untouched.
Only the schemas that it would download are read from SCHEMA_FOLDER, which is laid out as pystac's is.
"""

import json
import sys
from pathlib import Path
from urllib.parse import urlparse

from stac_api_validator.__main__ import main
from stac_validator import utilities

SCHEMA_FOLDER = Path(sys.argv[1])
download = utilities.fetch_and_parse_file


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print(f"Refused to reach {arguments[0]}")
        raise OSError("this test uses no network")


def read_schema_or_download(address, headers=None):
    url = urlparse(address)
    name = Path(url.path).name
    if url.hostname == "schemas.stacspec.org":
        version = url.path.split("/")[1]
        return json.loads((SCHEMA_FOLDER / "stac-spec" / version / name).read_text())
    if url.hostname == "geojson.org":
        return json.loads((SCHEMA_FOLDER / "geojson" / name).read_text())
    return download(address, headers)


sys.addaudithook(refuse_other_hosts)
utilities.fetch_and_parse_file = read_schema_or_download
main(sys.argv[2:])
