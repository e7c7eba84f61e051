"""Stop `make` with one line where the pinned packages have no wheels. Any Python 3 can run this."""

import platform
import sys

system, machine, macos = platform.system(), platform.machine(), platform.mac_ver()[0]
recent_mac = (system, machine) == ("Darwin", "arm64") and int(macos.partition(".")[0]) >= 14
if not (3, 11) <= sys.version_info[:2] <= (3, 14) or not (
    recent_mac or (system, machine) == ("Linux", "x86_64")
):
    sys.exit(
        "famnet needs Python 3.11 to 3.14 (make PYTHON=python3.12), on x86-64 Linux or on macOS 14 "
        f"or later with Apple silicon. This is Python {platform.python_version()} on "
        f"{system} {macos or platform.release()}, {machine}."
    )
