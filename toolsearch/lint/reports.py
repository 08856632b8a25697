"""One list of findings, rendered for people and for CI systems."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import counted, printable
from toolsearch.lint.findings import Finding, Severity
from toolsearch.lint.registry import RULES
from toolsearch.lint.sources import Located

Format = Literal["text", "json", "sarif", "github", "junit"]


@dataclass
class Report:
    files: list[str] = field(default_factory=list)
    functions: int = 0
    findings: list[Located] = field(default_factory=list)

    def count(self, severity: Severity) -> int:
        return sum(located.finding.severity == severity for located in self.findings)

    @property
    def summary(self) -> str:
        checked = f"{counted(self.functions, 'function')} in {counted(len(self.files), 'file')}"
        found = f"{counted(self.count('error'), 'error')}, {counted(self.count('warning'), 'warning')}"
        return f"Checked {checked}: {found}."


def _sentence(finding: Finding) -> str:
    return f"{finding.path}: {finding.message}" if finding.path else finding.message


def text_line(located: Located) -> str:
    finding = located.finding
    return printable(f"{located.place}: {finding.severity}: {_sentence(finding)} [{finding.code}]")


def as_text(report: Report) -> str:
    hint = " `toolsearch lint --explain CODE` describes a rule." if report.findings else ""
    return "\n".join([*map(text_line, report.findings), report.summary + hint])


def as_json(report: Report) -> str:
    findings = [
        finding._asdict() | {"file": file, "line": line, "column": column}
        for file, line, column, finding in report.findings
    ]
    counts = {"errors": report.count("error"), "warnings": report.count("warning")}
    return json.dumps(
        {"findings": findings, "files": len(report.files), "functions": report.functions} | counts
    )


def _from_here(file: str) -> Path:
    """CI systems match findings to a checkout by relative path."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_absolute() and path.is_relative_to(Path.cwd()) else path


def as_sarif(report: Report) -> str:
    from importlib.metadata import version

    codes = list(RULES)
    uris = {
        file: path.as_uri()
        if (path := _from_here(file)).is_absolute()
        else quote(os.fsencode(path.as_posix()))
        for file in report.files
    }
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.explanation},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]

    def result(file: str, line: int, column: int, finding: Finding) -> Json:
        place = {
            "artifactLocation": {"uri": uris[file]},
            "region": {"startLine": line, "startColumn": column},
        }
        text = _sentence(finding)
        return {
            "ruleId": finding.code,
            "ruleIndex": codes.index(finding.code),
            "level": finding.severity,
            # SARIF reads `[text](target)` as a link, even in plain text.
            "message": {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text},
            "locations": [{"physicalLocation": place}],
        }

    run = {
        "tool": {"driver": {"name": "toolsearch", "version": version("toolsearch"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [result(*located) for located in report.findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


_ANNOTATION_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_ANNOTATION_PROPERTY = _ANNOTATION_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def as_github(report: Report) -> str:
    names = {
        file: printable(_from_here(file).as_posix()).translate(_ANNOTATION_PROPERTY) for file in report.files
    }
    lines = [
        f"::{finding.severity} file={names[file]},line={line},col={column},title={finding.code}"
        f"::{_sentence(finding).translate(_ANNOTATION_TEXT)}"
        for file, line, column, finding in report.findings
    ]
    return "\n".join([*lines, report.summary])


def as_junit(report: Report) -> str:
    """A suite for each file and a case for each finding. Only errors fail; a clean file has one case."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    by_file: dict[str, list[Located]] = {file: [] for file in report.files}
    for located in report.findings:
        by_file[located.file].append(located)
    root = Element("testsuites", name="toolsearch lint", failures=str(report.count("error")))
    for file, findings in by_file.items():
        name = printable(file)
        failures = sum(located.finding.severity == "error" for located in findings)
        suite = SubElement(
            root, "testsuite", name=name, tests=str(len(findings) or 1), failures=str(failures)
        )
        if not findings:
            SubElement(suite, "testcase", name="lint", classname=name, file=name)
        for located in findings:
            _, line, column, finding = located
            title = f"{finding.code} at {line}:{column}"
            case = SubElement(suite, "testcase", name=title, classname=name, file=name, line=str(line))
            if finding.severity == "error":
                detail = SubElement(case, "failure", type=finding.code, message=_sentence(finding))
            else:
                detail = SubElement(case, "system-out")
            detail.text = text_line(located)
    root.set("tests", str(sum(map(len, root))))
    indent(root)
    return str(tostring(root, encoding="us-ascii"), "ascii")


RENDERERS: dict[Format, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "sarif": as_sarif,
    "github": as_github,
    "junit": as_junit,
}
