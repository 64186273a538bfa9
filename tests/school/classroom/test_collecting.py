import json
import os
import zipfile

import pytest
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeSubmit

from minidata.school.classroom import submissions, uploads, wheels
from minidata.school.classroom.course import Course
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


def test_a_folder_goes_by_its_outermost_name(course, command, tmp_path):
    for name in (f"007/008/{FILE}", "009_07_shuffle.ipynb", f"x@example.edu/{LESSON}/b.ipynb"):
        write_whole(tmp_path / "in" / name, paper(course))
    command("collect", "7", tmp_path / "in")
    assert placed(course).keys() == {"007", "009", "010"}


def test_a_students_own_file_name_is_not_taken_for_canvass(bare_course, collect):
    collect({f"{name}/hw_2030_03_final.ipynb": paper(bare_course) for name in ("ada", "bob")})
    assert placed(bare_course).keys() == {"ada", "bob"}


def test_without_a_roster_students_come_from_the_names(bare_course, collect):
    one = paper(bare_course)
    collect({"all/ada/x.ipynb": one, "all/bob_07_shuffle.ipynb": one, "all/notes": b""})
    collect({f"Ann Lee_{n}_assignsubmission_file_/{FILE}": one for n in (1, 2)})
    collect({f"doejo_55_1_{FILE}": one})
    assert placed(bare_course).keys() == {"ada", "bob", "annlee-1", "annlee-2", "55"}
    assert len(bare_course.students()) == 5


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
    assert "is 09_bytes, not 07_shuffle" in collect({"m_4711_2_a.ipynb": other})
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
