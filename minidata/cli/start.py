"""`minidata start`: make or update the workspace, and open the next lesson in JupyterLab."""

import argparse
from itertools import chain
from pathlib import Path

from minidata.school import tracks
from minidata.school.workspace import course_map, progress, server, storage, updating


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: workspace")
    parser.add_argument(
        "--track",
        choices=tracks.PURPOSES,
        help=f"the lessons to count and open. It is remembered; at first it is {tracks.DEFAULT}",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8888")


def run(options: argparse.Namespace) -> int:
    root, port = storage.find(options.folder), server.free_port(options.port)
    for line in chain(updating.prepare(root), progress.regrade_after_upgrade(root)):
        print(line, flush=True)
    if options.track:
        course_map.choose_track(root, options.track)
    found = course_map.write_page(root)
    print(found.summary(), flush=True)
    following = progress.next_lesson([s for s in found.standings if not s.problem])
    page = found.paths[following.lesson] if following else course_map.PAGE
    server.serve(root, page, port, browser=not options.no_browser)
    return 0
