"""What the OpenAPI importer and the handler that follows its `source` must agree on."""

import re

FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
ROUTE_VARIABLE = re.compile(r"\{([^{}/]+)\}")

# Credentials, framing, and whatever makes a proxy or a framework pick another host, route or method.
_MANAGED_HEADER = re.compile(
    r"accept(-encoding)?|authorization|connection|content-(encoding|length|type)|cookie|expect|forwarded|host"
    r"|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|user-agent"
    r"|x-(forwarded-.*|host|http-method.*|method-override|original-.*|real-ip|rewrite-url)"
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def is_managed_header(name: str) -> bool:
    """Whether a header is the HTTP client's business, and never the model's."""
    return not _HEADER_NAME.fullmatch(name) or bool(_MANAGED_HEADER.fullmatch(name.lower().replace("_", "-")))


def is_json(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower().endswith(("/json", "+json"))
