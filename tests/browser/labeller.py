"""A person with a browser, who does only what a person can: look, press keys and tap."""

from fine_gui.formats.returned_labels import read_returned_labels

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    # The rest halves the processor time: each window would load pages for its own address bar.
    "--disable-gpu",
    "--force-prefers-reduced-motion",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,RenderDocument,"
    "SpareRendererForSitePerProcess,MediaRouter,OptimizationHints,Translate,PaintHolding",
]
SCREENS = {
    "laptop": {"viewport": {"width": 800, "height": 600}},
    "phone": {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True},
}
KEYS = {"safe": "s", "unsafe": "u", "unsure": "?"}
_LONGER_THAN_A_DOUBLE_TAP = 380  # milliseconds


class Device:
    """One browser profile. It notes all that a page must never do."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(20_000)
        self.has_touch = options.get("has_touch", False)
        self.opened = set()
        self.requests = set()
        self.complaints = []  # errors, alerts, and whatever the security policy had to block
        self.context.on("request", lambda request: self.requests.add(request.url))
        self.context.on("console", lambda message: self.complaints.append(message.text))
        self.context.on("weberror", lambda error: self.complaints.append(str(error.error)))
        self.context.on("dialog", self._note_dialog)
        self.first_tab = Tab(self)

    def _note_dialog(self, dialog):
        self.complaints.append(dialog.type)
        dialog.accept()

    def start_afresh(self):
        """Returns what it had noted."""
        noted = (self.requests, self.opened, self.complaints)
        self.requests = set()
        self.opened = set()
        self.complaints = []
        self.first_tab.page.evaluate("localStorage.clear()")
        return noted


class Tab:
    def __init__(self, device):
        self.device = device
        self.page = device.context.new_page()

    def go_to(self, path):
        self.device.opened.add(path.as_uri())
        self.page.goto(path.as_uri())

    def set_the_clock_back(self):
        """Until the next page is opened."""
        self.page.evaluate("() => { Date.now = () => Date.UTC(2001, 0); }")

    def text(self, selector="body"):
        """Only what is on show."""
        return self.page.inner_text(selector)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def push(self, name):
        """Taps the button on a phone, and presses Enter on it elsewhere."""
        button = self.page.locator("button:visible", has_text=name).first
        if self.device.has_touch:
            self.page.wait_for_timeout(_LONGER_THAN_A_DOUBLE_TAP)
            button.tap()
        else:
            button.press("Enter")

    def begin(self):
        self.push("I understand")
        if "How to decide" in self.text("main"):
            self.push("Start labelling")

    def label(self, value):
        if self.device.has_touch:
            self.page.wait_for_timeout(_LONGER_THAN_A_DOUBLE_TAP)
            self.page.tap(f"[data-label={value}]")
        else:
            self.press(KEYS[value])

    def send_back(self, folder):
        """Returns the path of the saved file."""
        with self.page.expect_download() as saving:
            self.push("Send back")
        path = folder / saving.value.suggested_filename
        saving.value.save_as(path)
        assert path.name in self.text("#send-dialog")
        self.press("Escape")
        return path

    def sent_labels(self, folder):
        """By key, the label and the note."""
        returned = read_returned_labels(self.send_back(folder))
        return {each.key: (each.label, each.note) for each in returned.labels}

    def fits_the_width(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width <= self.page.viewport_size["width"]
