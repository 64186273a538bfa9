import json
import os
import re
import shlex
import zipfile

import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeSubmit

from minidata.errors import UsageError
from minidata.school.classroom import assignments, submissions, uploads, wheels
from minidata.school.classroom.course import Course
from minidata.school.classroom.owners import Owners
from minidata.school.classroom.roster import Student
from minidata.school.files import write_whole
from tests.school.classroom.generated import BIASED, LESSON, RIGHT, Paper, grades

FILE = f"{LESSON}.ipynb"


@pytest.fixture
def collect(command, tmp_path):
    def run(files, *options):
        (tmp_path / "download.zip").write_bytes(wheels.zipped(files))
        return command("collect", "7", tmp_path / "download.zip", *options)

    return run


def paper(course, text=RIGHT):
    return Paper(course).answer("shuffle", text).data()


def placed(course):
    found = (course.root / "submitted").glob(f"*/{LESSON}/{FILE}")
    return {path.parts[-3]: path.read_bytes() for path in found}


def test_canvas_names_go_by_number_and_renamed_notebooks_by_content(course, collect):
    one, two = paper(course), paper(course, BIASED)
    printed = collect(
        {
            "leeann_4712_900_homework (1).ipynb": one,
            "leeann_LATE_4713_901_07_shuffle-1.ipynb": two,
            "stranger_5000_902_07_shuffle.ipynb": one,
            "__MACOSX/._leeann_4712_900_x.ipynb": b"",
        }
    )
    assert placed(course) == {"008": one, "009": two}
    assert submissions.receipt(course.work("submitted", "009", LESSON))["late"]
    assert "stranger_5000_902_07_shuffle.ipynb: nobody on the roster" in printed


def test_moodle_names_are_matched_only_where_they_fit_one_student(course, collect, command):
    one = paper(course)
    printed = collect(
        {
            "Zoe Muller_31_assignsubmission_file_/work.zip": wheels.zipped({f"a/{FILE}": one}),
            f"Ann Lee_32_assignsubmission_file/{FILE}": one,
        }
    )
    assert placed(course) == {"007": one}
    assert "fits 008 and 009" in printed
    [waiting] = (course.root / "unplaced" / LESSON).iterdir()
    command("collect", "7", waiting, "--student", "009")
    assert placed(course) == {"007": one, "009": one}
    assert not waiting.exists()


SHORT_IDS = [
    Student("1", "Alpha", "One", "a+b@example.edu", aliases=("aone", "Participant 87681")),
    Student("2", "Beta", "Two", lms_id="4714", aliases=("b_two",)),
    Student("5", "Gamma", "Three"),
    Student("07", "Ann", "Lee"),
    Student("1008", "Ann", "Lee"),
    Student("1009", "राम", ""),
]


@pytest.mark.parametrize(
    "owned",
    [
        {"Week 5/Alpha One.ipynb": "1", "Week 5/Beta Two.ipynb": "2"},
        {"5/Alpha One.ipynb": "1", "5/Two, Beta (1).ipynb": "2"},
        {"Week 5/Alpha One.ipynb": "1"},
        {"5/a.ipynb": "5", "5/b (1).ipynb": "5"},
        {"5_07_shuffle.ipynb": "5", f"a+b@example.edu/{LESSON}/b.ipynb": "1", "hw aone.ipynb": "1"},
        {"Beta Two/07_shuffle-1.ipynb": "2", "Ann Lee 1008.ipynb": "1008", "राम.ipynb": "1009"},
        {"Week 5/work.ipynb": "may be the id 5", "07_shuffle-1.ipynb": "may be the id 1"},
        {"07/work.ipynb": "may be the id 07", "रीमा.ipynb": "no student's id"},
        {"5/Alpha One.ipynb": "fits 1 and 5", "Ann Lee.ipynb": "fits 07 and 1008"},
        {"btwo2exampleedu_4714_9_a.ipynb": "2", "teama_LATE_4714_10_a.ipynb": "2"},
        {"twobeta_4714_link.html": "2", "anon_qwXyz_903_aone.ipynb": "anonymous"},
        {"LATE_anon_qwXyz_4714_9_a.ipynb": "anonymous", "twobeta_5_9_a.ipynb": "the number 5"},
        {"Participant_87681_assignsubmission_file/a.ipynb": "1"},
        {"Participant_5_assignsubmission_file/a.ipynb": "nobody"},
        {"Team A_17_assignsubmission_file/aone.ipynb": "nobody"},
        {"HW_5_b_two_attempt_2030-03-01-12-00-00_aone.ipynb": "2"},
        {"1008-5 - Alpha One - Mar 1, 2030 1205 PM - a.ipynb": "1"},
    ],
)
def test_a_file_goes_to_a_student_only_if_one_reading_fits(owned):
    files = [uploads.Upload(tuple(name.split("/")), 0, None) for name in owned]
    owners = Owners(SHORT_IDS, True, [LESSON], files)
    for file, due in zip(files, owned.values(), strict=True):
        if due.isdecimal():
            assert owners.of(file).id == due
        else:
            with pytest.raises(UsageError, match=due):
                owners.of(file)


def test_the_listed_command_places_a_file_for_good(course, collect, command):
    download = {"Ann Lee.ipynb": paper(course)}
    [line] = re.findall(r"minidata class (collect .*) ID", collect(download))
    command(*shlex.split(line), "008")
    assert "not be placed" not in collect(download)
    assert placed(course).keys() == {"008"} and not [*course.root.glob("unplaced/*/*")]


def day(course, student):
    return submissions.timestamp(course.work("submitted", student, LESSON)).day


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Ann Lee_32_assignsubmission_file/a.ipynb", ["--at", "2030-03-03T12:00Z"]),
        ("1-5 - Ann Lee - Mar 3, 2030 1205 PM - a.ipynb", []),
    ],
)
def test_the_listed_command_keeps_the_time(course, collect, command, name, options):
    printed = collect({name: paper(course)}, *options)
    assert "count for nobody yet: 1" in command("report")
    command(*shlex.split(re.search(r"minidata class (collect .*) ID", printed)[1]), "008")
    assert day(course, "008") == 3


def test_a_worksheet_settles_namesakes_and_empties_unplaced(course, collect, command, tmp_path):
    download = {"Ann Lee_32_assignsubmission_file/a.ipynb": paper(course)}
    collect(download)
    write_whole(tmp_path / "sheet.csv", "Identifier,Email address\nParticipant 32,lee@example.edu")
    command("roster", tmp_path / "sheet.csv")
    collect(download)
    assert placed(course).keys() == {"009"} and not [*course.root.glob("unplaced/*/*")]


def test_a_second_roster_enters_nobody_twice_in_silence(bare_course, command, tmp_path):
    def add(text, status=0):
        write_whole(tmp_path / "list.csv", text)
        return command("roster", tmp_path / "list.csv", status=status)

    add("id,name\n007,Ann Lee\n")
    assert "1 of them were in the class" in add("id,name\n7,Ann Lee\n")
    assert "may be 007" in add("Full name,Email\nAnn Lee,ann@example.edu\n", status=2)
    assert "008 is added beside 007" in add("id,name\n008,Ann Lee\n")
    assert [student.id for student in bare_course.students()] == ["007", "008"]


def test_handing_in_again_or_bringing_back_undoes_no_lateness(course, collect, command):
    collect({"007.ipynb": paper(course)}, "--at", "2030-03-03T12:00Z")
    assert "takes that of the hand-in before" in collect({"007.ipynb": paper(course, BIASED)})
    assert day(course, "007") == 3
    collect({"007.ipynb": paper(course, BIASED)}, "--at", "2030-03-05T12:00Z")
    assert day(course, "007") == 5
    command("collect", "7", f"collected/{LESSON}/007/1/007.ipynb", "--student", "007")
    assert (placed(course), day(course, "007")) == ({"007": paper(course)}, 3)


def test_a_roster_that_comes_late_merges(bare_course, collect, command, tmp_path):
    one = paper(bare_course)
    collect({"doejane_4711_1_a.ipynb": one, "Ann Roe_5_assignsubmission_file/a.ipynb": one})
    collect({"stranger_99_2_a.ipynb": one})
    command("override", "7", "4711", "3", "--reason", "Shown")
    rows = '"Doe, Jane",4711,S001,jdoe\n"Roe, Ann",4712,S002,aroe\n"Poe, Ed",4713,S003,epoe\n'
    write_whole(tmp_path / "canvas.csv", f"Student,ID,SIS User ID,SIS Login ID\n{rows}")
    assert "99 has handed in work, but fits nobody" in command("roster", tmp_path / "canvas.csv")
    write_whole(tmp_path / "logins.csv", "username,email\njdoe,jane@example.edu\n")
    command("roster", tmp_path / "logins.csv")
    assert "1 collected before" in collect({"doejane_4711_1_a.ipynb": one})
    assert "1 handed in again" in collect({"jane@example.edu.ipynb": paper(bare_course, BIASED)})
    command("report")
    found = {student: row["status"] for student, row in grades(bare_course).items()}
    assert found == {
        "S001": "overridden",
        "S002": "not graded",
        "S003": "missing",
        "99": "not graded",
    }


def test_the_last_hand_in_counts_even_if_its_bytes_were_seen(course, collect):
    good, blank = paper(course), Paper(course).data()
    for names in (["007.ipynb"] * 3, [f"m_4711_{n}_a.ipynb" for n in (5, 6, 7)]):
        for name, content in zip(names, (good, blank, good), strict=True):
            printed = collect({name: content})
        assert placed(course) == {"007": good} and "counts again" in printed
    assert "a later hand-in counts" in collect({"m_4711_2_a.ipynb": paper(course, BIASED)})
    assert placed(course) == {"007": good}


def test_the_time_of_a_hand_in_can_be_corrected(course, collect):
    def times(student):
        folder = course.work("submitted", student, LESSON)
        moment = submissions.timestamp(folder)
        return moment and moment.day, submissions.receipt(folder)["late"]

    late = {"m_LATE_4711_1_a.ipynb": paper(course), "l_4712_2_a.ipynb": paper(course)}
    collect(late)
    assert "another time" in collect(late, "--at", "2030-03-03T12:00Z")
    collect(late, "--at", "2030-03-04T12:00Z")
    collect(late | {"l_LATE_4713_3_a.ipynb": paper(course)}, "--at", "2030-03-09T12:00Z")
    assert [times(s) for s in ("007", "008", "009")] == [(4, True), (None, False), (9, True)]
    collect({"m_4711_1_a.ipynb": paper(course)})
    assert times("007") == (None, False)


def test_another_lesson_is_not_missing_work(course, collect):
    collect({"007.ipynb": course.notebook("source", "09_bytes").read_bytes()})
    released = assignments.read(course, "release", LESSON)
    with pytest.raises(submissions.NoWork) as found:
        submissions.choose(course.work("submitted", "007", LESSON), released, LESSON)
    assert found.value.status == "wrong lesson"


def test_feedback_goes_back_in_moodles_layout(course, collect, command):
    collect(
        {f"Zoe Muller_31_assignsubmission_file/{FILE}": paper(course), "008.ipynb": paper(course)}
    )
    for student in ("007", "008"):
        command("override", "7", student, "1", "--reason", "Shown")
    command("report")
    with zipfile.ZipFile(course.root / "reports" / "feedback.zip") as archive:
        folders = ["Zoe Muller_31_assignsubmission_file", "008"]
        assert archive.namelist() == [f"{folder}/{LESSON}.html" for folder in folders]


def test_a_students_own_file_name_is_not_taken_for_canvass(bare_course, collect):
    collect({f"{name}/hw_2030_03_final.ipynb": paper(bare_course) for name in ("ada", "bob")})
    assert placed(bare_course).keys() == {"ada", "bob"}


def test_without_a_roster_students_come_from_the_names(bare_course, collect):
    one = paper(bare_course)
    collect({"all/ada/x.ipynb": one, "all/bob_07_shuffle.ipynb": one, "all/notes": b""})
    collect({f"Ann Lee_{n}_assignsubmission_file_/{FILE}": one for n in (1, 2)})
    collect({f"doejo_55_1_{FILE}": one})
    collect({"राम.ipynb": one, "रीमा.ipynb": one})
    assert placed(bare_course).keys() == {"ada", "bob", "annlee-1", "annlee-2", "55", "राम", "रीमा"}
    assert len(bare_course.students()) == 7


def test_every_version_is_kept_and_an_old_download_undoes_nothing(course, collect):
    by_hand, first, second = (paper(course, text) for text in ("# by hand", BIASED, RIGHT))
    write_whole(course.work("submitted", "007", LESSON) / FILE, by_hand)
    collect({"m_4711_1_a.ipynb": first})
    assert "1 handed in again" in collect({"m_4711_2_b.ipynb": second})
    assert "1 collected before" in collect({"m_4711_1_a.ipynb": first})
    assert placed(course) == {"007": second}
    kept = sorted((course.root / "collected" / LESSON / "007").glob("*/*.ipynb"))
    assert [(path.name, path.read_bytes()) for path in kept] == [
        (FILE, by_hand),
        ("m_4711_1_a.ipynb", first),
        ("m_4711_2_b.ipynb", second),
    ]


def test_another_lesson_or_a_pdf_does_not_replace_work(course, collect):
    collect({"m_4711_1_a.ipynb": paper(course)})
    other = course.notebook("source", "09_bytes").read_bytes()
    printed = collect({"m_4711_2_a.ipynb": other})
    assert "is 09_bytes, not 07_shuffle" in printed and "class collect 09 " in printed
    assert "the earlier work stays" in collect({"m_4711_3_a.pdf": b"%PDF"})
    assert placed(course) == {"007": paper(course)}


def test_of_two_copies_the_one_with_answers_counts(course, collect):
    collect({f"007/{FILE}": Paper(course).data(), "007/07_shuffle-Copy1.ipynb": paper(course)})
    assert placed(course) == {"007": paper(course)}


def test_nothing_is_written_outside_and_no_link_is_followed(bare_course, command, tmp_path):
    link = zipfile.ZipInfo(f"eve/{FILE}")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for name in ("../../out.ipynb", "..\\..\\win.ipynb", f"{tmp_path}/abs.ipynb"):
            archive.writestr(name, paper(bare_course))
        archive.writestr(link, str(bare_course.notebook("source", LESSON)))
        archive.writestr("out/timestamp.txt", "2001-01-01")
    assert "is a link" in command("collect", "7", tmp_path / "download.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download.zip", "ml101"]
    assert "eve" not in placed(bare_course)
    assert submissions.timestamp(bare_course.work("submitted", "out", LESSON)) is None


def test_a_large_file_is_refused_by_name_without_being_read(course, collect, monkeypatch):
    def opening(archive, member, *_):
        assert "big" not in member.filename
        return real(archive, member)

    content = paper(course)
    download = {"m_4711_1_big.ipynb": content + b" " * 1000, "l_4712_2_a.ipynb": content}
    zipped, real = wheels.zipped(download), zipfile.ZipFile.open
    monkeypatch.setattr(wheels, "zipped", lambda files: zipped)
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", len(content))
    monkeypatch.setattr(zipfile.ZipFile, "open", opening)
    assert "007: m_4711_1_big.ipynb is too large" in collect(download)
    assert placed(course).keys() == {"008"}


def test_a_damaged_note_of_a_hand_in_is_named_and_a_copy_of_one_ignored(course, collect, command):
    collect({"007.ipynb": paper(course)})
    note = course.root / "collected" / LESSON / "007" / "1.json"
    write_whole(note.with_name("1 (conflicted copy).json"), note.read_bytes())
    assert "1 collected before" in collect({"007.ipynb": paper(course)})
    write_whole(note, "{")
    work = course.work("submitted", "007", LESSON)
    assert "1.json is damaged" in command("collect", "7", work, "--student", "007", status=2)


def test_a_damaged_download_is_named(course, command, tmp_path):
    (tmp_path / "cut.zip").write_bytes(wheels.zipped({"a": b"b"})[:-9])
    assert "cut.zip is not a whole zip" in command("collect", "7", tmp_path / "cut.zip", status=2)
    assert "no exchange" in command("collect", "7", status=2)


@pytest.mark.skipif(os.name == "nt", reason="nbgrader's exchange does not run on Windows")
def test_the_exchange_carries_a_lesson_out_and_its_latest_work_back(
    course, command, tmp_path, monkeypatch
):

    course.configure("Exchange.root", str(tmp_path / "exchange"))
    assert "is in the exchange" in command("release", "7")
    (home := tmp_path / "home").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir(home)
        patch.setattr("nbgrader.exchange.default.submit.get_username", lambda: "007")
        options = {
            "coursedir": CourseDirectory(course_id="ml101", assignment_id=LESSON),
            "root": str(tmp_path / "exchange"),
            "cache": str(tmp_path / "cache"),
            "authenticator": Authenticator(),
        }
        ExchangeFetchAssignment(**options).start()
        assert json.loads((home / LESSON / FILE).read_bytes()) == Paper(course).notebook
        for text in (BIASED, RIGHT):
            (home / LESSON / FILE).write_bytes(paper(course, text))
            ExchangeSubmit(**options).start()
    assert "1 new, 1 handed in again" in command("collect", "7")
    assert placed(course) == {"007": paper(course)}
    folder = course.work("submitted", "007", LESSON)
    assert submissions.timestamp(folder) and (folder / "submission_secret.txt").exists()
    assert "2 collected before" in command("collect", "7", tmp_path / "exchange")
    command("report")
    assert grades(Course.find(course.root))["007"]["status"] == "not graded"
