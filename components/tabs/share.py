"""The Share tab: a report, an embed, a model card kit, and publishing with the visitor's own Hub sign-in."""

import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.comparing.comparison import Comparison
from tokenloupe.comparing.counting import EVERY_LANGUAGE
from tokenloupe.comparing.measures import Measure
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.errors import OptionError
from tokenloupe.hub.upload import Upload, check_repository_name, usual_frame_address
from tokenloupe.output.html import escape, notes_html, to_html, warning_html
from tokenloupe.sharing.card_kit import (
    MOST_LANGUAGES,
    SECTION,
    USUAL_MEASURE,
    card_kit,
    checked_hub_id,
    make_badge,
    measure_for_card,
)
from tokenloupe.sharing.links import LANGUAGE_KEYS, LinkState, base_of, make_link
from tokenloupe.sharing.publishing import LONGEST_ADVICE, longest_tokens, tokenizer_files
from tokenloupe.sharing.report import contents, public_sample_text, report_entry, report_html
from tokenloupe.sharing.static_space import Published, demo_files, iframe_code, publish

from ..counting import compare_on_page
from ..links import Shown, link_inputs, public_part, read_shown
from ..routes import download_html
from ..sign_in import HUB_ACCOUNTS, has_sign_in, sign_in_address
from ..visit import BUNDLED_CORPUS, Updates, Visit
from ..widgets.events import changes, in_browser
from ..widgets.frame import Page, button_html, heading, output, section_radio, snippet_html
from ..workspace import OwnTokenizer

_SAMPLE_CHARACTERS = 500
_EXAMPLE_REPO = "your-name/my-tokenizer"
_NONE_OWNED = "Train a tokenizer, or open one from a file in Inspect, and you can publish it here."
TAB = "share"
_EMBEDDED = {"split": {"text", "options"}, "languages": set(LANGUAGE_KEYS)}


class ShareTab:
    """Built last, since it reads what the other tabs have linked."""

    def __init__(self, page: Page) -> None:
        ReportSection(page)

        heading(
            "embed-help",
            "Embed",
            "A compact live view for your own site. Model cards cannot hold one: use the kit below.",
        )
        kind = section_radio({"split": "The split", "languages": "The language chart"}, "What to embed", "embed-kind")
        self._snippet = output("snippet", "snippet.js")
        page.remembered.update(embed_kind=kind)
        inputs = {"kind": kind, **link_inputs(page)}
        page.events.view(TAB, changes(page.refreshes[TAB], kind), self._embed_code, inputs, [self._snippet])

        KitSection(page)
        PublishSection(page)

    def _embed_code(self, visit: Visit, kind: str, **values: Any) -> Updates:
        shown = read_shown(**values)
        # An embed is published, so it must not carry what was typed in the tabs that it does not show.
        embedded = shown.state.model_dump(include={"tokenizers", *_EMBEDDED[kind]})
        public = public_part(visit, replace(shown, state=LinkState(tab=kind, **embedded)))
        link = make_link(base_of(shown.url).rstrip("/") + "/embed", public.state)
        html = snippet_html(iframe_code(link), "embed code")
        if public.private:
            html = warning_html(f"The embed leaves out what only you can open: {', '.join(public.private)}.") + html
        return {self._snippet: html}


class ReportSection:
    def __init__(self, page: Page) -> None:
        heading(
            "report-help",
            "Report",
            "One HTML file to send to a colleague. With nothing installed and no network, it cuts what they type, "
            "and shows your language comparison.",
        )
        self._contents = output("report-contents")
        self._quote = gr.Checkbox(label="Include the text from my corpus", visible=False, elem_id="report-quote")
        with gr.Row(elem_classes="tl-buttons"):
            download = gr.Button("Download the report", variant="primary", elem_id="report")
        inputs = {"quote": self._quote, **link_inputs(page)}
        triggers = changes(page.refreshes[TAB], self._quote)
        page.events.view(TAB, triggers, self._show_contents, inputs, [self._contents], also=[self._quote])
        page.events.hand_over(download.click, self._make, inputs, "save")

    def _show_contents(self, visit: Visit, quote: bool, **values: Any) -> Updates:
        shown = read_shown(**values)
        corpus = visit.corpus(shown.corpus)
        selection = visit.select(shown.state.tokenizers)
        selection.require_any()
        own_labels = [label for name, label in selection.labels.items() if name in visit.workspace.tokenizers]
        text = _report_text(shown, corpus, quote)
        inside = contents(list(selection.labels.values()), own_labels, text, corpus.name)
        html = notes_html(["It will hold:"]) + to_html(inside)
        if not shown.has_private_text:  # A tick must not outlast the text that it was for.
            return {self._contents: html, self._quote: gr.update(visible=False, value=False)}
        outcome = "the report will hold it, as you asked" if quote else "a line of the bundled text takes its place"
        html += warning_html(f"The text in Split is from your corpus, and {outcome}.")
        return {self._contents: html, self._quote: gr.update(visible=True)}

    def _make(self, visit: Visit, quote: bool, **values: Any) -> dict[str, str]:
        shown = read_shown(**values)
        state = shown.state
        options = state.options or []
        corpus = visit.corpus(shown.corpus)
        text = _report_text(shown, corpus, quote)
        selection = visit.select(state.tokenizers)
        # A tokenizer that fails in either of these steps leaves the selection, with a note.
        visit.split_each(selection, text, options, range(1))
        comparison = compare_on_page(visit, selection, state.request(selection.ready, corpus))

        entries = []
        for tokenizer in selection.ready:
            own = visit.workspace.tokenizers.get(tokenizer.name)
            work = partial(report_entry, tokenizer, text, options, own.exported if own else None)
            # Packing a large vocabulary takes too long for the pool that answers keystrokes.
            entries.append(work() if tokenizer.trusted else visit.in_worker("reading", work, tokenizer.label))
        html = report_html(
            entries,
            text,
            comparison,
            state.shown_measure,
            selection.colours,
            options=options,
            notes=selection.notes,
            view=state.view,
        )
        return {"name": "tokenloupe-report.html", "text": html}


def _report_text(shown: Shown, corpus: Corpus, quote: bool) -> str:
    """What the page itself took from the visitor's corpus was not typed, so it goes in only if they ask."""
    if shown.has_private_text and not quote:
        return public_sample_text(corpus.languages[0].code)
    return shown.state.text or ""


class KitSection:
    def __init__(self, page: Page) -> None:
        heading(
            "kit-help",
            "Model card kit",
            "A section to paste into a model card, with its images and a badge that opens the comparison here. "
            "It uses the Split tab's text, and the languages, reference and measure of the Languages tab.",
        )
        with gr.Row():
            chosen = gr.Dropdown(
                [],
                label="Tokenizer",
                info="The others chosen above are its baselines.",
                allow_custom_value=True,
                min_width=240,
                elem_id="kit-tokenizer",
            )
            hub_id = gr.Textbox(
                label="Its Hub id, if you made it here",
                info="Where it will be published, for the badge.",
                min_width=240,
                elem_id="kit-hub-id",
            )
        page.offer_selected(TAB, chosen, default=0)
        with gr.Row(elem_classes="tl-buttons"):
            make = gr.Button("Make the kit", variant="primary", interactive=False, elem_id="kit")
        status = output("kit-status")
        self._kit = output("kit-text", "snippet.js")
        page.remembered.update(kit_tokenizer=chosen, kit_hub_id=hub_id)

        # The tokenizer is filled in just after the tab opens, which would withdraw a kit asked for before.
        enable = "name => ({ __type__: 'update', interactive: Boolean(name) })"
        in_browser(changes(chosen, page.refreshes[TAB]), enable, [chosen], [make])

        inputs = {"name": chosen, "hub_id": hub_id, **link_inputs(page)}
        withdrawn_by = changes(chosen, hub_id, page.refreshes[TAB])
        page.events.action(make.click, self._make, inputs, [self._kit], status=status, withdrawn_by=withdrawn_by)

    def _make(self, visit: Visit, name: str | None, hub_id: str | None, **values: Any) -> Updates:
        shown = read_shown(**values)
        published_as = checked_hub_id(hub_id) if hub_id and hub_id.strip() else None
        corpus = visit.corpus(shown.corpus)
        codes = _card_languages(shown.state, corpus)
        settings = _card_settings(shown.state, codes)
        specs = shown.state.tokenizers or [""]
        subject = visit.one(name or specs[0])
        selection = visit.select([subject.name, *specs])

        # A tokenizer that fails in a step leaves the selection, so the comparison, which the card lists, comes last.
        text = _card_text(shown, codes[0])
        splits = visit.split_each(selection, text, [], range(_SAMPLE_CHARACTERS))
        comparison = compare_on_page(visit, selection, settings.request(selection.ready, corpus))
        if subject not in selection.ready:
            raise selection.nothing_ready()

        names = list(selection.labels)
        if published_as and visit.is_own_name(subject.name):
            names[0] = published_as
        private = list(filter(visit.is_own_name, names))
        public = [name for name in names if name not in private]
        measure = measure_for_card(comparison, settings.shown_measure)
        badge = make_badge(shown.url, public, corpus, comparison, measure, text)
        cuts = [splits[name] for name in selection.labels]
        files = card_kit(selection.ready, comparison, measure, cuts, selection.colours, badge)

        summary = notes_html([_summary(subject.label, corpus, comparison, measure), *selection.notes])
        section = snippet_html(files[SECTION], "section")
        return {self._kit: _warnings_html(shown, private) + summary + _zip_html(visit, files) + section}


def _card_languages(settings: LinkState, corpus: Corpus) -> list[str]:
    codes = settings.shown_languages
    if codes == []:
        raise OptionError("Choose at least one language in the Languages tab.")
    every_code = [language.code for language in corpus.languages]
    if codes == [EVERY_LANGUAGE]:
        codes = every_code
    codes = codes or list(corpus.default_codes) or every_code
    if len(codes) > MOST_LANGUAGES:
        raise OptionError(
            f"The Languages tab shows {len(codes):,} languages, and a card has room for {MOST_LANGUAGES}. "
            "There, choose Bars, untick “Every language of the corpus”, and pick the languages for the card."
        )
    return codes


def _card_settings(on_tab: LinkState, codes: list[str]) -> LinkState:
    measure = on_tab.shown_measure
    if measure.needs_baseline:  # A saving may be negative, which a card's bars cannot show.
        measure = USUAL_MEASURE
    return LinkState(measure=measure.key, languages=codes, reference=on_tab.reference, context=on_tab.context)


def _card_text(shown: Shown, code: str) -> str:
    if shown.state.text and not shown.has_private_text:
        return shown.state.text[:_SAMPLE_CHARACTERS]
    return public_sample_text(code)


def _summary(label: str, corpus: Corpus, comparison: Comparison, measure: Measure) -> str:
    languages = ", ".join(language.name for language in comparison.languages)
    return f"The kit for {label}, on {corpus.name}. {measure.title_in(comparison)} in: {languages}."


def _warnings_html(shown: Shown, private_tokenizers: list[str]) -> str:
    private = list(private_tokenizers)
    if shown.corpus != BUNDLED_CORPUS:
        private.append("your corpus")
    html = ""
    if private:
        html += warning_html(f"The badge's link leaves out what only you can open: {', '.join(private)}.")
    if shown.has_private_text:
        html += warning_html(
            "The text in Split is from your corpus, so the kit shows a line of the bundled text. "
            "To show another, type it in Split."
        )
    return html


def _zip_html(visit: Visit, files: dict[str, str]) -> str:
    with visit.workspace.new_folder() as folder:
        path = folder / "tokenloupe-card-kit.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    return download_html(visit.workspace.add_export("kit", path), "Download the kit")


def make_published() -> gr.Dropdown:
    return gr.Dropdown(
        [],
        label="Tokenizer to publish",
        allow_custom_value=True,
        interactive=True,
        min_width=240,
        elem_id="publish-tokenizer",
        render=False,
    )


class PublishSection:
    def __init__(self, page: Page) -> None:
        self._page = page
        heading("publish-heading", "Publish to the Hub", "Sends a tokenizer of yours. Your corpus is not sent.")
        with gr.Row():
            page.published.render()
            repo = gr.Textbox(label="Repository", placeholder=_EXAMPLE_REPO, min_width=240, elem_id="repo")
        self._longest = output("publish-tokens")
        triggers = changes(page.refreshes[TAB], page.published)
        page.events.view(TAB, triggers, self._show_longest, {"name": page.published}, [self._longest])
        with gr.Row():
            public = gr.Checkbox(label="Make it public", elem_id="publish-public")
            overwrite = gr.Checkbox(label="Replace files that it already has", elem_id="publish-overwrite")
        demo = gr.Checkbox(
            label="Also publish a live demo",
            info="A free static Space where readers of its card cut their own text. It holds no line of your corpus.",
            elem_id="publish-demo",
        )
        page.remembered.update(published=page.published, publish_repo=repo)
        choices = {"chosen": page.published, "specs": page.picker}
        page.events.call([page.refreshes[TAB].change], self._offer, choices, [page.published])

        self._form = {"name": page.published, "repo": repo, "public": public, "overwrite": overwrite, "demo": demo}
        if has_sign_in():
            self._add_sign_in()
        else:
            self._add_command()

    def _add_sign_in(self) -> None:
        page = self._page
        gr.LoginButton(visible=False)  # Its presence makes Gradio serve the sign-in routes.
        self._account = output("account", "account.js", "buttons.js")
        with gr.Row(elem_classes="tl-buttons"):
            button = gr.Button("Publish", variant="primary", elem_id="publish")
        self._published = output("published", "snippet.js")

        address = {"url": page.url}
        page.events.call([page.refreshes[TAB].change], self._show_account, address, [self._account])
        outputs = [self._account, self._published]
        page.events.call([self._account.input], self._follow_sign_in, address, outputs, queue=False)
        page.events.call([self._account.clear], self._sign_out, address, [self._account])
        done = page.events.task(button.click, self._publish, self._form, status=self._published)
        page.events.call([done.then], self._show_account, address, [self._account])  # The sign-in may have run out.

    def _add_command(self) -> None:
        self._command = output("publish-help", "snippet.js")
        triggers = changes(self._page.refreshes[TAB], *self._form.values())
        self._page.events.view(TAB, triggers, self._show_command, self._form, [self._command])

    def _offer(self, visit: Visit, chosen: str | None, specs: list[str]) -> Updates:
        names = list(visit.workspace.tokenizers)
        return {self._page.published: gr.update(choices=names, value=to_publish(names, chosen, specs))}

    def _show_longest(self, visit: Visit, name: str | None) -> Updates:
        own = visit.workspace.tokenizers.get(name or "")
        if own is None:
            return {self._longest: ""}
        tokens = visit.run(own.tokenizer, partial(longest_tokens, own.exported))
        chips = "".join(f'<bdi class="tl-chip">{escape(token)}</bdi>' for token in tokens)
        return {self._longest: notes_html([LONGEST_ADVICE]) + f'<div class="tl-chips">{chips}</div>'}

    def _show_account(self, visit: Visit, url: str) -> Updates:
        account = HUB_ACCOUNTS.account(visit.workspace)
        if account:
            html = f"<span>Signed in as <b>{escape(account.name)}</b>.</span>" + button_html("Sign out", "clear")
        else:
            address = escape(sign_in_address(HUB_ACCOUNTS.ticket(visit.workspace), url or ""))
            attributes = f'class="tl-button" href="{address}" target="_blank" rel="noopener" data-sign-in'
            html = f'<a {attributes}>Sign in with Hugging Face</a><span class="tl-note">It opens a new tab.</span>'
        return {self._account: f'<div class="tl-actions">{html}</div>'}

    def _follow_sign_in(self, visit: Visit, url: str) -> Updates:
        """Shows the account, and clears any “Sign in first” once that is done."""
        updates = self._show_account(visit, url)
        if HUB_ACCOUNTS.account(visit.workspace):
            updates[self._published] = ""
        return updates

    def _sign_out(self, visit: Visit, url: str) -> Updates:
        HUB_ACCOUNTS.sign_out(visit.workspace)
        return self._show_account(visit, url)

    def _publish(
        self, visit: Visit, name: str | None, repo: str | None, public: bool, overwrite: bool, demo: bool
    ) -> Updates:
        own = _own_tokenizer(visit, name)
        account = HUB_ACCOUNTS.account(visit.workspace)
        if account is None:
            raise OptionError("Sign in first.")
        repo = (repo or "").strip()
        if not repo:
            raise OptionError(f"Fill in Repository, such as {account.name}/my-tokenizer.")
        check_repository_name(repo)
        visit.progress("Publishing")
        make_demo = partial(demo_files, own.exported, repo, own.tokenizer.records)
        space_files = visit.run(own.tokenizer, make_demo) if demo else None
        model = Upload(repo, account.token, public, overwrite, is_app_sign_in=True)
        return {self._published: _published_html(own.name, model, publish(own.exported, model, space_files))}

    def _show_command(
        self, visit: Visit, name: str | None, repo: str | None, public: bool, overwrite: bool, demo: bool
    ) -> Updates:
        own = visit.workspace.tokenizers.get(name or "")
        if own is None:
            return {self._command: notes_html([_NONE_OWNED])}
        tokenizer_files(own.exported)  # It refuses one that failed a check.
        repo = (repo or "").strip() or _EXAMPLE_REPO
        check_repository_name(repo)
        command = f"hf auth login\ntokenloupe publish . {repo}"
        flags = {" --public": public, " --overwrite": overwrite, " --demo": demo}
        command += "".join(flag for flag, is_ticked in flags.items() if is_ticked)
        steps = "This host has no Hub sign-in. Download the tokenizer, unzip it, and run this in its folder."
        download = download_html(own, f"Download {own.name}")
        html = notes_html([steps]) + download + snippet_html(command, "command")
        if demo:
            html += _demo_frame_html(iframe_code(usual_frame_address(repo)))
        return {self._command: html}


def to_publish(own: list[str], chosen: str | None, selected: list[str]) -> str | None:
    """Until the visitor chooses, one that is selected comes before the latest, since a sweep selects only its pick."""
    return next((name for name in [chosen, *selected, *reversed(own)] if name in own), None)


def _published_html(name: str, model: Upload, published: Published) -> str:
    def link(url: str, text: str) -> str:
        return f'<a href="{escape(url)}" target="_blank" rel="noopener">{escape(text)}</a>'

    done = f"Published {escape(name)} as {link(published.url, model.repo)}"
    if published.demo_url:
        done += f", with its {link(published.demo_url, 'live demo')}"
    audience = "Anyone can open it." if model.public else "It is private, so links and badges cannot open it."
    html = f'<p role="status">{done}. {audience}</p>' + notes_html(filter(None, [published.note]))
    if published.iframe:
        html += _demo_frame_html(published.iframe)
    return html


def _demo_frame_html(iframe: str) -> str:
    return notes_html(["To show a public demo on your own site:"]) + snippet_html(iframe, "demo's embed code")


def _own_tokenizer(visit: Visit, name: str | None) -> OwnTokenizer:
    tokenizers = visit.workspace.tokenizers
    if not tokenizers:
        raise OptionError(_NONE_OWNED)
    if name not in tokenizers:
        raise OptionError("Choose one of your own under “Tokenizer to publish”.")
    return tokenizers[name]
