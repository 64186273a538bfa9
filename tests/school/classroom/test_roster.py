import pytest

from minidata.errors import UsageError
from minidata.school.classroom.roster import Student, read_roster

CLEAN = "id,first name,last name\n007,Zoë,Müller\n12,José,Núñez\n"
CLASS = [Student("007", "Zoë", "Müller"), Student("12", "José", "Núñez")]


def read(tmp_path, content, **options):
    path = tmp_path / "roster.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace("ë", "e\u0308"),
        "sep=;\nMachine learning, autumn;;\n;;\n" + CLEAN.replace(",", ";") + ";;\nTotal;2;\n",
        CLEAN.replace("007", '="007"').replace("12", "'12"),
        CLEAN + CLEAN,
        'Name , Student ID\n"Müller, Zoë", 007\nJosé Núñez,12\n',
        "id,Name,Surname\n007,Zoë,Müller\n12,José Núñez,Núñez\n",
        "OrgDefinedId,Last Name,First Name,End\n#007,Müller,Zoë,#\n#12,Núñez,José,#\n",
        'id,name,notes\n007,Zoë Müller,"Two\nlines"\nGroup B\n12,José Núñez\n',
        "Matrikelnummer;Name;Vorname\n007;Müller;Zoë\n12;Núñez;José\n",
    ],
)
def test_every_way_of_saving_gives_the_same_class(tmp_path, content):
    assert read(tmp_path, content)[0] == CLASS


def test_a_guessed_encoding_is_said_and_can_be_overruled(tmp_path):
    content = "id,name\n1,Łukasz Żak\n".encode("cp1250")
    assert "--encoding" in read(tmp_path, content)[1][0]
    assert read(tmp_path, content, encoding="cp1250") == ([Student("1", "Łukasz", "Żak")], [])


def test_nobody_is_left_out_or_garbled_in_silence(tmp_path):
    students, remarks = read(tmp_path, "last,first,id\nSum,Beta,1002\nTotal,,1\n")
    assert students == [Student("1002", "Beta", "Sum")] and "Line 3" in remarks[0]
    assert "--encoding" in read(tmp_path, "id,name\n1,王芳\n".encode("gbk"))[1][0]


@pytest.mark.parametrize(
    ("line", "says"),
    [("CS101", "no name"), ("TBD,Ann,Lee", "no digit"), ("5,Ann,a@example.edu", "an address")],
)
def test_a_line_that_is_unlike_the_rest_is_remarked_on(tmp_path, line, says):
    (remark,) = read(tmp_path, f"{CLEAN}{line}\n")[1]
    assert remark.startswith(f"Line 4 has {says}")


def test_a_translated_worksheet_gives_moodles_numbers(tmp_path):
    content = "Kennung,E-Mail\nTeilnehmer/in87681,j@example.de\n"
    (student,), _ = read(tmp_path, content, named={"alias": "Kennung"})
    assert student.aliases == ("Participant 87681",)


def test_translated_headings_can_be_named(tmp_path):
    content = 'Prénom,"Nom de famille",Numéro,Adresse\nJeanne,Dupont,001,j+a@example.fr\n'
    with pytest.raises(UsageError, match="--column"):
        read(tmp_path, content)
    named = {"id": "Numéro", "last_name": "Nom de famille", "email": "Adresse"}
    due = Student("001", "Jeanne", "Dupont", "j+a@example.fr")
    assert read(tmp_path, content, named=named) == ([due], [])


@pytest.mark.parametrize(
    "content",
    [
        "Student,ID,SIS Login ID,Section,HW\n,,,,Manual Posting\n"
        '  Points Possible,,,,1\n"Doe, Jane",4711,jdoe,A,\n',
        "LastName,FirstName,ID,SIS User ID,SIS Login ID\nDoe,Jane,4711,,jdoe\nStudent,Test,9,,0f\n",
    ],
)
def test_canvass_other_layouts(tmp_path, content):
    assert read(tmp_path, content) == ([Student("jdoe", "Jane", "Doe", lms_id="4711")], [])


def test_canvas_and_moodle_exports(tmp_path):
    canvas = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n    Points Possible,,,,,10\n"
        '"Müller, Zoë",4711,007,zm,A,\n"Lee, Ann",4712,,al,A,\n"Student, Test",9,,abc,A,\n'
    )
    assert read(tmp_path, canvas)[0] == [
        Student("007", "Zoë", "Müller", lms_id="4711"),
        Student("al", "Ann", "Lee", lms_id="4712"),
    ]
    moodle = '"First name",Surname,"ID number","Email address"\nAnn,Lee,,ann@example.edu\n'
    assert read(tmp_path, moodle)[0] == [
        Student("ann@example.edu", "Ann", "Lee", "ann@example.edu")
    ]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "no column of ids"),
        ("id,name\n", "no students"),
        (CLEAN + "007,Other,Person\n", "lines 2 and 4"),
        (CLEAN + "../up,A,B\n", "line 4: the id '../up' cannot be"),
        (CLEAN + ",A,B\n", "line 4: there is no id"),
        (CLEAN + "1.23E+11,A,B\n", "turned the id into the number"),
        (CLEAN + "5,A,B, Jr\n", "more cells than headings"),
        ('id,name\n1,"One, Alpha\n2,Beta Two\n', "line 2: .* quote missing"),
        ('id,name,notes\n1,A B,"open\n2,C D,\n', "line 2: .* quote missing"),
        ('id,name\n1,A B\n2,"C D\n', "line 3: .* quote missing"),
        (CLEAN + "Dropped\n5,A,B\n", "line 4: 'Dropped' stands alone"),
        (CLEAN + "prn,A,B\n", "line 4: Windows"),
        (CLEAN + "last name,id,first name\nLee,5,Ann\n", "line 4: the headings come again"),
        (CLEAN + "Ann,5\n", "line 4: its cells are not in the order"),
        (CLEAN + "5;Ann;Lee\n", "line 4: its cells are separated otherwise"),
        ("id,canvas id\n1,4711.0\n", "line 2: .* into the number '4711.0'"),
        ("id,canvas id\n1,4711\n2,4711\n", "lines 2 and 3 have the same Canvas number"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, content, says):
    with pytest.raises(UsageError, match=says):
        read(tmp_path, content)
