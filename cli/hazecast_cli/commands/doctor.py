"""Commands for whoever runs the installation: its health, its backups and its secrets."""

import typer

from hazecast_cli.output import AsJson, print_rows

app = typer.Typer()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check settings, database, broker, clocks, services, gateways and models. A fault gives exit code 1."""
    from hazecast_cli.doctor import examine

    findings = []
    for each in examine():
        findings.append(each)
        if not as_json:
            print(
                f"{each.state if each.state != 'failed' else 'FAIL':<8}{each.part:<12}{each.text}", flush=True
            )
    if as_json:
        print_rows([each._asdict() for each in findings], as_json=True, if_empty="")
    if any(each.state == "failed" for each in findings):
        raise typer.Exit(1)
