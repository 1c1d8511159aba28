"""The playground as its user works it."""

import re
from urllib.parse import parse_qs

from playwright.sync_api import expect


class Playground:
    def __init__(self, page):
        self.page = page
        self.requests = []
        self.faults = []
        page.set_default_timeout(20_000)
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note)

    def _note(self, message):
        """A breach of the content security policy is a fault, and a 4xx is not."""
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def open(self, url):
        self.page.goto(url)
        self.settle()
        return self

    def settle(self):
        self.page.wait_for_function("() => document.getElementById('results').ariaBusy == 'false'")

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.settle()

    def take_sample(self, statistic="histogram"):
        self.press("Take the sample")
        self.choose("Statistic", statistic)

    def upload(self, content, name="data.csv", statistic="histogram"):
        file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        self.page.locator("#file").set_input_files(file)
        self.settle()
        if statistic:
            self.choose("Statistic", statistic)

    def give_key(self, key):
        self.control("API key").fill(key)
        self.press("Use key")

    def control(self, label):
        """Opens the section that holds it."""
        control = self.page.get_by_label(label, exact=True)
        control.evaluate("each => each.closest('details')?.setAttribute('open', '')")
        return control

    def choose(self, label, value):
        self.control(label).select_option(value)
        self.settle()

    def enter(self, label, text):
        self.control(label).fill(text)
        self.control(label).blur()
        self.settle()

    def slide(self, label, position):
        self.control(label).fill(str(position))
        self.settle()

    def keep_only(self, column, *values):
        self.control("Add a filter").select_option(column)
        for value in values:
            self.page.get_by_role("checkbox", name=value).check()
        self.press("Apply")

    def drag(self, start, stop):
        """Across the chart, between two shares of its width."""
        chart = self.page.locator("#chart")
        chart.evaluate("image => image.decode()")
        chart.scroll_into_view_if_needed()
        box, mouse = chart.bounding_box(), self.page.mouse
        mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
        mouse.down()
        mouse.move(box["x"] + stop * box["width"], box["y"] + box["height"] / 2)
        mouse.up()
        self.settle()

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def in_force(self):
        return [text[:-1] for text in self.page.locator("#in-force li").all_text_contents()]

    def numbers(self, field):
        """A row of the first table that has it: a cell for each series."""
        header = self.page.get_by_role("rowheader", name=field, exact=True)
        return self.page.locator("tr", has=header).first.locator("td").all_text_contents()

    def has_chart(self):
        chart = self.page.locator("#chart")
        return chart.is_visible() and chart.evaluate("i => i.decode().then(() => i.width > 100)")

    def svg(self):
        return self.page.evaluate("fetch(document.getElementById('chart').src).then(r => r.text())")

    def uploads(self):
        return sum(each.method == "POST" and "shares" not in each.url for each in self.requests)

    def address(self):
        """The options in the page's address."""
        return parse_qs(self.page.url.partition("?")[2])

    def dataset(self):
        return re.search(r"dataset=([\w-]+)", self.page.url)[1]

    def answer(self):
        """The last JSON answer that the page received."""
        asked = (r for r in self.requests[::-1] if "dataset=" in r.url and "format=" not in r.url)
        return next(asked).response().json()

    def saved(self, name):
        with self.page.expect_download() as saved:
            self.page.get_by_role("button", name=name, exact=True).click()
        return saved.value.path().read_bytes()

    def expect_error(self, text):
        expect(self.page.locator("#error")).to_contain_text(text, timeout=20_000)
