"""What a release made, and what it offered, must work with every later version.

The files in each folder were made by that version, and are never made again. A later release adds a
folder of its own. These tests use only the command, public names and files, so moving code needs no
change here: if one fails, mend the package.

| In `0.1.0/` | Holds |
|---|---|
| `class.zip` | A class of five with its frozen package, graded and reported, and its kit of 07 08 |
| `workspace.zip` | A learner's answers, helpers, notes and some outputs, with `.minidata/` |
| `check.json` | What `minidata check --json` said of that workspace |
| `saved-course-map.txt` | Its course map before that, when only saved outputs spoke |
| `names.json` | Modules, names, arguments, constants, tasks and command lines |

| In `0.2.0/` | Holds |
|---|---|
| `class-changes.zip` | What 0.2.0 wrote in that class: hand-ins, the log, results and settings |
| `gradescope.zip` | That class's autograder for lesson 07, without minidata and the solutions |
| `workspace.zip` | Stamped outputs, an optional task, a track, a borrow, and a scoreboard's tries |
"""
