"""The command that checks an installation. The checks themselves are in `diagnostics`."""

import typer

from hazecast_cli.diagnostics.examine import examine
from hazecast_cli.diagnostics.finding import DoctorFinding
from hazecast_cli.output import AsJson, print_rows

app = typer.Typer()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check settings, database, broker, clocks, services, gateways and models. A fault gives exit code 1."""
    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            print(_line(finding), flush=True)
    if as_json:
        print_rows([finding._asdict() for finding in findings], as_json=True, if_empty="")
    if any(finding.state == "failed" for finding in findings):
        raise typer.Exit(1)


def _line(finding: DoctorFinding) -> str:
    label = "FAIL" if finding.state == "failed" else finding.state
    return f"{label:<8}{finding.part:<12}{finding.text}"
