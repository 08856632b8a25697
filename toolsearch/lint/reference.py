"""The rules' own words, for `--explain` and for docs/rules.md: `python -m toolsearch.lint.reference`."""

import re

from toolsearch.errors import ToolsearchError
from toolsearch.lint.findings import shown, suggestion
from toolsearch.lint.registry import RULES, Rule

_INTRODUCTION = """\
# Lint rules

<!-- Generated from the rules: python -m toolsearch.lint.reference > docs/rules.md -->

[`toolsearch lint`](lint.md) and registration run the same rules. An error refuses the write and cannot be
ignored. A warning is reported, and [can be ignored or made fatal](lint.md#settings).
`toolsearch lint --explain CODE` prints one rule. Examples show only the keys that matter."""


def _standing(rule: Rule) -> str:
    return rule.severity + (f"; an error with `--target {rule.target}`" if rule.target else "")


def explain(code: str) -> str:
    rule = RULES.get(code.lower())
    if rule is None:
        advice = suggestion(code, RULES) or " `toolsearch lint --rules` lists them."
        raise ToolsearchError("not_found", f"No rule has the code {shown(code)}.{advice}")
    return f"{rule.code} ({_standing(rule)})\n\n{rule.explanation}"


def _sorted() -> list[Rule]:
    return sorted(RULES.values(), key=lambda rule: (rule.severity, rule.code))


def overview() -> str:
    width = max(map(len, RULES))
    return "\n".join(f"{rule.code:{width}}  {rule.severity:7}  {rule.summary}" for rule in _sorted())


def markdown() -> str:
    parts = [_INTRODUCTION]
    for severity in ("error", "warning"):
        parts.append(f"## {severity.capitalize()}s")
        for rule in _sorted():
            if rule.severity == severity:
                parts += [
                    f"### {rule.code}",
                    re.sub(r"(?ms)^Bad: .*", "```text\n\\g<0>\n```", rule.explanation),
                ]
                parts += [f"An error with `--target {rule.target}`."] if rule.target else []
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(markdown())
