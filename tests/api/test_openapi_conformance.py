import subprocess
import sys


def test_schemathesis_finds_no_server_error_or_schema_violation(served_city, tmp_path):
    url, _, token = served_city
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--checks", checks]
    command += [
        "--header",
        f"Authorization: Bearer {token}",
        "--seed",
        "0",
        "--max-examples",
        "12",
        "--phases",
        "examples,fuzzing",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert " passed" in done.stdout
