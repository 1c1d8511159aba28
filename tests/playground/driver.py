"""The playground as its user works it."""

from playwright.sync_api import expect


class Playground:
    def __init__(self, page):
        self.page = page
        self.requests = []
        self.faults = []
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("console", self._note)

    def _note(self, message):
        """A breach of the content security policy is a fault, and a 4xx is not."""
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def open(self, url):
        self.page.goto(url)
        self.page.locator("#option-sheet").wait_for(state="attached")
        return self

    def settle(self):
        expect(self.page.locator("#results")).to_have_attribute(
            "aria-busy", "false", timeout=30_000
        )

    def take_sample(self):
        self.page.get_by_role("button", name="Take the sample").click()
        self.settle()

    def upload(self, content, name="data.csv"):
        file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        self.page.locator("#file").set_input_files(file)
        self.settle()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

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

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def numbers(self, field):
        """A row of the first table: a cell for each series."""
        header = self.page.get_by_role("rowheader", name=field, exact=True)
        return self.page.locator("tr", has=header).first.locator("td").all_text_contents()

    def has_chart(self):
        chart = self.page.locator("#chart")
        return chart.is_visible() and chart.evaluate("i => i.decode().then(() => i.width > 100)")

    def uploads(self):
        return sum(request.method == "POST" for request in self.requests)

    def answer(self):
        """The last JSON answer that the page received."""
        asked = (r for r in self.requests[::-1] if "dataset=" in r.url and "format=" not in r.url)
        return next(asked).response().json()
