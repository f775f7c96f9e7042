"""Has an installed command play a game and serve its page, in an empty folder.

Usage: python tools/try_install.py COMMAND
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request


def main(command: str, folder: str) -> None:
    environment = os.environ | {"KETBOARD_HOME": folder}
    words = [command, "play", "checkers", "--white", "random", "--black", "random", "--json"]
    played = subprocess.run(words, cwd=folder, env=environment, capture_output=True, check=True)
    game = json.loads(played.stdout)
    assert game["status"] != "ongoing"

    words, direct = [command, "serve", "--port", "0", "--json"], urllib.request.ProxyHandler({})
    with subprocess.Popen(words, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            fetch = urllib.request.build_opener(direct).open
            files = re.findall(r'(?:src|href)="([^"]+)"', fetch(url).read().decode())
            assert any(".js" in file for file in files)
            assert all(fetch(urllib.parse.urljoin(url, file)).read() for file in files)
        finally:
            server.terminate()
    print(f"It played {len(game['moves'])} moves, and served the page with its {len(files)} files.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        main(sys.argv[1], empty)
