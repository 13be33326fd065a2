"""Real Phaser, in headless Chromium, plays what Packrat bakes."""


def test_phaser_starts(browser, phaser, tmp_path):
    page = browser.open(browser.serve(tmp_path))
    page.add_script_tag(path=phaser)
    assert page.evaluate("Phaser.VERSION") in ("3.90.0", "4.3.0")
    assert not browser.errors
