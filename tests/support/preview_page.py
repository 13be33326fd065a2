"""The live preview in a browser: starting it, and waiting for what it shows."""

import pytest

RED, GREEN, BLUE = (250, 0, 0, 255), (0, 250, 0, 255), (0, 0, 250, 255)
# Not `wait_for_function`, whose polling evaluates text, which the page's policy forbids.
AWAIT_COLOUR = """async (canvas, colour) => {
    for (const end = Date.now() + 60000; Date.now() < end; ) {
        await new Promise(requestAnimationFrame);
        if (!canvas.width) continue;
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const wanted = new Uint32Array(Uint8Array.from(colour).buffer)[0];
        if (new Uint32Array(data.buffer).includes(wanted)) return true;
    }
}"""
MIDDLE = """(canvas, across) => {
    const [x, y] = [canvas.width / 2 + across, canvas.height / 2];
    return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
}"""
AWAIT_MIDDLE = f"""async (canvas, colour) => {{
    let found;
    for (const end = Date.now() + 60000; `${{found}}` !== `${{colour}}` && Date.now() < end; ) {{
        await new Promise(requestAnimationFrame);
        found = ({MIDDLE})(canvas, 0);
    }}
    return found;
}}"""


def expect(subject):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect(subject)


def await_colour(page, canvas, colour):
    assert page.locator(canvas).evaluate(AWAIT_COLOUR, colour)


def middle(page, canvas, across=0):
    """The colour in the middle of a canvas, or that many pixels to its right."""
    return tuple(page.locator(canvas).evaluate(MIDDLE, across))


def await_middle(page, canvas, colour):
    assert tuple(page.locator(canvas).evaluate(AWAIT_MIDDLE, list(colour))) == colour


def search(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


@pytest.fixture
def preview(game, watch, browser):
    """Starts the watcher, and gives the page once it shows an atlas."""

    def start():
        page = browser.open(browser.allow(watch(game, "--serve", "0").url))
        expect(page.locator("#last-bake")).to_be_visible()
        page.evaluate("window.neverReloaded = true")
        return page

    yield start
    assert not browser.blocked
    assert not [error for error in browser.errors if "Failed to load resource" not in error]
