import pytest

from minidata import exercise, viz
from minidata.io.tfrecord import frame_record
from minidata.viz.example_bytes import annotate
from minidata.viz.guard import FigureError
from minidata.viz.record_maps import verdicts
from tests.io.records import example

WORDS = [b"zero", b"one", b"", b"three"]
FILE = b"".join(map(frame_record, WORDS))


def cells(picture, width):
    """Return the text of the drawn boxes, in the order of drawing."""
    texts = [text.get_text() for text in picture.figure.axes[0].texts]
    return "".join(t for t in texts if len(t) == width and set(t) <= set("0123456789abcdef"))


def test_varint_bits_draws_the_number_and_what_the_plugged_code_wrote():
    assert cells(viz.varint_bits(300), 1) == "0101100" + "0000010" + "10101100" + "00000010"
    exercise.plug("encode_varint", lambda value: b"\x82\x2c")
    assert cells(viz.varint_bits(300), 1).endswith("10000010" + "00101100")


def test_varint_sizes_plots_the_staircase():
    positive, negative, fixed = viz.varint_sizes().figure.axes[0].lines
    assert positive.get_xydata()[:4].tolist() == [[1, 1], [127, 1], [128, 2], [16383, 2]]
    assert positive.get_ydata()[-1] == 9
    assert (set(negative.get_ydata()), set(fixed.get_ydata())) == ({10}, {8})


def test_the_maps_draw_the_file_with_its_damage():
    assert cells(viz.record_map(WORDS), 2) == FILE.hex()
    assert cells(viz.damage_map(WORDS, cut=45), 2) == FILE[:45].hex()
    assert cells(viz.damage_map(WORDS, flip=33), 2) == FILE.replace(b"one", b"ooe").hex()
    assert "DataLossError; never reached" in viz.damage_map(WORDS, flip=0).alt


def test_verdicts_show_a_wrong_reader():
    assert verdicts(FILE[:45], WORDS) == ["read", "read", "DataLossError", "never reached"]
    exercise.plug("read_records", lambda stream: iter([b"zero", b"?"]))
    assert verdicts(FILE, WORDS) == ["read", "read wrongly", "lost, no error", "lost, no error"]


def test_the_example_map_draws_every_byte_once():
    record = example(label=[7, 300], ink=[0.5], name=[b"a", b"b"])
    assert cells(viz.example_map(record), 2) == record.hex()
    assert [row.depth for row in annotate(example(n=[1]))] == [0, 1, 2, 2, 3, 4]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: viz.varint_bits(-1),
        lambda: viz.record_map([]),
        lambda: viz.record_map([bytes(99)]),
        lambda: viz.damage_map(WORDS),
        lambda: viz.damage_map(WORDS, flip=76),
        lambda: viz.example_map(b"\x08\x01"),
        lambda: viz.example_map(example(**{name: [1] for name in "abcdef"})),
    ],
)
def test_what_does_not_fit_gives_one_line(draw):
    with pytest.raises(FigureError, match=r"^No figure: [^\n]*$"):
        draw()
