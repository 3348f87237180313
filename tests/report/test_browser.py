"""Open reports in headless Chromium, and ask it what it shows."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from simstudy.report import write_report

# A page beside the reports loads each in a frame and describes it.
INSPECTOR = """<!DOCTYPE html><meta charset="utf-8">
<iframe src="bias.html" width="1100"></iframe><iframe src="awkward.html" width="1100"></iframe>
<iframe src="bias.html" width="380"></iframe><pre id="out"></pre>
<script>
onload = () => out.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  return {
    title: page.title,
    finding: page.querySelector(".finding").innerText,
    scripts: page.scripts.length,
    images: all("img").map(image => image.naturalWidth),
    addresses: all("[src], [href]").map(node => (node.getAttribute("src") ?? node.getAttribute("href"))[0]),
    cells: all("th, td").map(cell => cell.textContent),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  };
}));
</script>"""
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)


@pytest.fixture
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        (pytest.fail if os.environ.get("SIMSTUDY_REQUIRE_TOOLS") else pytest.skip)("chromium is not on PATH")
    # Chromium's sandbox cannot start as root.
    return [found, *FLAGS.split(), *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)]


def test_reports_show_in_a_browser_and_text_stays_text(chromium, tmp_path, bias_results, awkward_results):
    write_report(bias_results, tmp_path / "bias.html")
    write_report(awkward_results, tmp_path / "awkward.html")
    (inspector := tmp_path / "inspector.html").write_text(INSPECTOR)
    command = [*chromium, f"--user-data-dir={tmp_path / 'profile'}", inspector.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    bias, awkward, phone = json.loads(html.unescape(re.search(r'<pre id="out">(.*?)</pre>', dom, re.S)[1]))

    assert bias["finding"] == bias_results.finding()
    for page in (bias, awkward, phone):
        assert len(page["images"]) == 3
        assert min(page["images"]) > 300
        assert set(page["addresses"]) == {"d", "#"}  # data: and anchors, so nothing is fetched
        assert (page["scripts"], page["overflow"]) == (0, 0)
    assert awkward["title"] == "Simulation study: awkward"
    texts = {"<script>", "=1+1", "<img src=x>", "日本語", "<script>document.title='ran'</script>"}
    assert texts <= set(awkward["cells"])
