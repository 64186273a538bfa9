"""The capstone's pipeline, stage by stage, and whose code runs in each."""

from minidata import exercise
from minidata.viz import style
from minidata.viz.picture import Picture

# The exercises that each stage calls. One that several stages call is listed at the first.
CLICK_STAGES = {
    "read the log": ["split_lines"],
    "parse a line": ["map_elements", "parse_log_line", "parse_field"],
    "open its JSON": ["read_context", "fit_history"],
    "make tensors": ["map_structure", "pack"],
    "make an Example": ["encode_map", "encode_feature", "encode_varint"],
    "write shards": ["frame_record", "mask_crc", "crc32c"],
    "read shards": ["click_batches", "advance", "interleave", "read_records"],
    "shuffle and batch": ["shuffle", "chunk", "stack"],
    "parse Examples": ["parse_single_example", "read_fields", "decode_feature"],
    "decode numbers": ["decode_varint", "to_int64"],
    "feed the model": ["prefetch", "repeat"],
}
OPTIONAL = {"crc32c"}  # Stretch exercises: shown, but not counted.


def whose_code() -> Picture:
    """Draw the stages from click log to model, marking the exercises that run your answers."""
    required = {stage: set(listed) - OPTIONAL for stage, listed in CLICK_STAGES.items()}
    names, yours = set().union(*required.values()), exercise.answers().keys()
    title = f"From log to model: {len(yours & names)} of these {len(names)} functions are yours"
    figure, ax = style.canvas(title, height=4.6)
    for row, (stage, listed) in enumerate(CLICK_STAGES.items()):
        style.note(ax, -0.55, -row, stage, ha="right", size=style.TEXT)
        for column, name in enumerate(listed):
            label = f"{name} (optional)" if name in OPTIONAL else name
            if name in yours:
                style.box(ax, column, -row, f"✓ {label}", style.tint(style.GOOD, 0.4), 0.96)
            else:
                style.box(ax, column, -row, label, style.FAINT, 0.96)
    bottom = 1 - len(CLICK_STAGES)
    style.note(ax, 3.48, 0, "✓ yours; grey is provided", style.MUTED, ha="right")
    style.arrow(ax, (-1.5, 0.3), (-1.5, bottom - 0.3), style.MUTED)
    ax.set(xlim=(-1.55, 3.5), ylim=(bottom - 0.5, 0.5))
    counts = [f"{stage} {len(yours & ns)}/{len(ns)}" for stage, ns in required.items()]
    return Picture(figure, f"{title}. By stage: {', '.join(counts)}.")
