"""The rules' own words, for `--explain` and `--rules`."""

from toolsearch.errors import ToolsearchError
from toolsearch.lint.findings import shown, suggestion
from toolsearch.lint.registry import RULES, Rule


def _standing(rule: Rule) -> str:
    return rule.severity + (f"; an error with `--target {rule.target}`" if rule.target else "")


def explain(code: str) -> str:
    rule = RULES.get(code.lower())
    if rule is None:
        advice = suggestion(code, RULES) or " `toolsearch lint --rules` lists them."
        raise ToolsearchError("not_found", f"No rule has the code {shown(code)}.{advice}")
    return f"{rule.code} ({_standing(rule)})\n\n{rule.explanation}"


def sorted_rules() -> list[Rule]:
    return sorted(RULES.values(), key=lambda rule: (rule.severity, rule.code))


def overview() -> str:
    width = max(map(len, RULES))
    return "\n".join(f"{rule.code:{width}}  {rule.severity:7}  {rule.summary}" for rule in sorted_rules())
