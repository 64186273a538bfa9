"""Work each piece of the lab as a reader does, wherever it is shown, and check what it shows.

Each starts as its lesson leaves it.
"""

import numpy as np
from playwright.sync_api import expect

import minidata as md
from minidata import analysis
from minidata.viz.shard_mixing import shard_order
from minidata.viz.shards import mixing

CELLS = {
    "steps": "viz.step_through(16, buffer_size=4, seed=6)",
    "explorer": "viz.shuffle_explorer(1000, buffer_size=100)",
    "playground": "viz.order_playground()",
    "shards": "viz.shard_mixer()",
}
PLACES = """(tiles) => tiles.map((tile) => [tile.getBoundingClientRect(), +tile.textContent])
    .sort(([a], [b]) => a.y - b.y || a.x - b.x).map(([, id]) => id)"""


def type_in(lab, name, text):
    box = lab.get_by_role("textbox", name=f"{name}, typed")
    box.fill(text)
    box.press("Enter")
    return box


def drag(element, to_x, to_y):
    element.hover()
    mouse, box = element.page.mouse, element.bounding_box()
    mouse.down()
    mouse.move(box["x"] + to_x * box["width"], box["y"] + to_y * box["height"], steps=4)
    mouse.up()


def steps(lab):
    order, headline = analysis.run_shuffle(16, 4, 6).tolist(), lab.get_by_role("status")
    expect(headline).to_have_text(f"Step 1: read 0 to 3, yield {order[0]}")
    lab.get_by_role("button", name="Next step").click()
    expect(headline).to_have_text(f"Step 2: read 4, yield {order[1]}")
    lab.get_by_role("slider", name="step").press("ArrowLeft")
    expect(lab.locator("[data-place^=output]")).to_have_text([str(order[0])])

    lab.get_by_role("button", name="Play").click()
    expect(lab.locator("[data-place='output 2']")).to_have_text(str(order[2]))
    lab.get_by_role("button", name="Pause").click()
    paused = headline.inner_text()
    lab.page.wait_for_timeout(1500)  # Over one of the player's beats.
    expect(headline).to_have_text(paused)

    lab.get_by_role("slider", name="step").press("End")
    expect(headline).to_contain_text("every element has come out")
    lab.evaluate("lab => lab.getRootNode().getAnimations().forEach((each) => each.finish())")
    assert lab.locator(".tile").evaluate_all(PLACES) == order
    lab.get_by_role("button", name="Element 0 ").click()
    expect(lab.locator(".told")).to_contain_text(f"0 came out at position {order.index(0)}")
    lab.page.keyboard.press("ArrowRight")
    lab.page.keyboard.press("Enter")
    expect(lab.locator(".told")).to_contain_text(f"1 came out at position {order.index(1)}")
    expect(lab.locator(".followed")).to_have_count(2)


def explorer(lab):
    def shows(n, size, seed=0):
        order = analysis.run_shuffle(n, size, seed).tolist()
        score, mix = mixing(order, np.arange(n) * 10 // n, 32)
        expect(lab.get_by_role("status")).to_have_text(
            f"{n:,} elements, buffer of {size:,}: score {score:.3f} Expected: "
            f"{analysis.expected_score(n, size):.3f} ± {2 * analysis.score_spread(n, size):.3f}"
        )
        expect(lab.locator(".labels")).to_contain_text(f"{mix:.1f} different labels")
        return lab.locator(".scatter canvas").evaluate("canvas => canvas.toDataURL()")

    pictures = [shows(1000, 100)]
    lab.get_by_role("slider", name="buffer size").press("ArrowRight")
    pictures.append(shows(1000, 120))
    type_in(lab, "buffer size", "337")
    pictures.append(shows(1000, 337))
    expect(type_in(lab, "buffer size", "lots")).to_have_value("337")
    expect(lab.get_by_role("alert").first).to_contain_text("Type a whole number from 1")
    type_in(lab, "elements", "10,000")
    lab.get_by_role("slider", name="seed").press("ArrowRight")
    pictures.append(shows(10_000, 337, 1))
    drag(lab.locator(".scatter .area"), 0.9, 0.6)
    size = int(lab.get_by_role("textbox", name="buffer size").input_value().replace(",", ""))
    assert 4800 < size < 5200
    pictures.append(shows(10_000, size, 1))
    assert len(set(pictures)) == len(pictures)


def playground(lab):
    def shows(line, *counts):
        expect(lab.locator("code")).to_have_text(line)
        batches = [" ".join(map(str, batch)) for batch in eval(line, {"md": md})]
        expect(lab.locator(".batch > div")).to_have_text([b.replace(" ", "") for b in batches])
        expect(lab.get_by_role("img")).to_have_accessible_name(
            f"The batches are: {' | '.join(batches)}"
        )
        for count in counts:
            expect(lab.get_by_role("status")).to_contain_text(count)

    start = "md.Dataset.range(10)"
    shows(f"{start}.repeat(3).shuffle(10, seed=1).batch(4)", "3 with a dup", "3 epochs blended")
    expect(lab.locator("[data-doubled]")).to_have_count(6)
    drag(lab.get_by_role("button", name="repeat, stage 1"), 2.7, 0.5)
    shows(f"{start}.shuffle(10, seed=1).batch(4).repeat(3)", "3 short", "0 epochs blended")
    lab.get_by_role("button", name="shuffle, stage 1").focus()
    for key in "r", "b", "ArrowDown":
        lab.page.keyboard.press(key)
    shows(f"{start}.batch(4).shuffle(10, seed=1).repeat(3)", "6 frozen")
    expect(lab.locator(".batch.frozen")).to_have_count(6)
    lab.get_by_role("checkbox", name="drop_remainder").check()
    type_in(lab, "batch size", "3")
    shows(f"{start}.batch(3, drop_remainder=True).shuffle(10, seed=1).repeat(3)", "0 short")
    lab.get_by_role("button", name="Copy the code").click()
    selected = lab.evaluate("lab => lab.getRootNode().getSelection().toString()")
    assert selected == lab.locator("code").text_content()


def shards(lab):
    def shows(*settings):
        order = shard_order(10_000, *settings, seed=0).tolist()
        score, mix = mixing(order, np.arange(10_000) // 1000, 32)
        expect(lab.get_by_role("status")).to_contain_text(
            f"{mix:.1f} labels a batch, score {score:.2f}"
        )
        expect(lab.locator("[aria-pressed=true]")).to_have_text(f"{mix:.1f}")
        expect(lab.locator(".open")).to_have_count(settings[0])

    shows(100, 4, 100, True)
    lab.get_by_role("button", name="32 open, buffer of 300:").click()
    shows(100, 32, 300, True)
    lab.page.keyboard.press("ArrowDown")
    lab.page.keyboard.press("Enter")
    type_in(lab, "shards", "40")
    lab.get_by_role("checkbox").uncheck()
    shows(40, 16, 300, False)


DRIVERS = {"steps": steps, "explorer": explorer, "playground": playground, "shards": shards}
