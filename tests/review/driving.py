"""The app as a test drives it: over HTTP, and as a page."""

import time

import httpx
from playwright.sync_api import expect

ENCODER = "resnet18"
PATIENCE = 60


class Client(httpx.Client):
    def __init__(self, address, process):
        super().__init__(base_url=address, timeout=PATIENCE, trust_env=False)
        self.address, self.process = address, process

    def ask(self, path, **body):
        return self.post(f"api/{path}", json=body).raise_for_status().json()

    def status(self):
        return self.get("api/status").json()

    def wait_until(self, condition):
        for _ in range(PATIENCE * 10):
            if condition(status := self.status()):
                return status
            time.sleep(0.1)
        raise TimeoutError(status)

    def wait_until_indexed(self):
        return self.wait_until(lambda status: not status["indexing"])

    def captions(self, **filters):
        """By file name, in the grid's order."""
        captions = self.ask("captions", photos=self.ask("view", filters=filters)["photos"])
        return {caption["id"].rpartition("/")[2]: caption for caption in captions}

    def decide(self, photos, keyword, verdict):
        return self.ask("decisions", changes=[{"photos": photos, "keyword": keyword, "verdict": verdict}])


class App:
    def __init__(self, page, client):
        self.page, self.client = page, client
        self.selected = page.locator(".tile[aria-selected=true]")
        self.pending = page.locator("#keywords .pending .keyword")
        self.dialog = page.get_by_role("dialog")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def enter(self, text):
        self.page.keyboard.type(text)
        self.press("Enter")

    def tile(self, name):
        return self.page.locator(f'.tile[aria-label$="{name}"]')

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def slots(self):
        """The suggestions, once they belong to the selection and no decision is on its way."""
        rows = self.page.locator("#suggestions[aria-busy=false] li:not(.vacant)")
        expect(rows.first).to_be_visible()
        expect(self.page.locator("#suggestions :is(.accepted, .rejected):not(:hover)")).to_have_count(0)
        return rows.evaluate_all("rows => rows.map(row => row.dataset.keyword)")

    def says(self, text, where="#message"):
        expect(self.page.locator(where)).to_contain_text(text)
