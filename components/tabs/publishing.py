"""Publishing from the page, with the visitor's own Hub sign-in. The host's token is never used."""

from functools import partial

import gradio as gr

from tokenloupe.errors import OptionError
from tokenloupe.hub.upload import check_repository_name, publish
from tokenloupe.output.markup import escape, notes_html
from tokenloupe.sharing.published_files import LONGEST_ADVICE, cleaned, longest_tokens, tokenizer_files

from ..routes.downloads import download_html
from ..routes.sign_in import has_sign_in, sign_in_address
from ..visitor.belongings import OwnTokenizer
from ..visitor.hub_accounts import HUB_ACCOUNTS
from ..visitor.visit import Updates, Visit
from ..widgets.areas import button_html, heading, output, snippet_html
from ..widgets.events import changes
from ..widgets.frame import Page

_EXAMPLE_REPO = "your-name/my-tokenizer"
_NONE_OWNED = "Train a tokenizer, or open one from a file in Inspect, and you can publish it here."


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
    def __init__(self, page: Page, tab: str) -> None:
        self._page = page
        self._tab = tab
        heading("publish-heading", "Publish to the Hub", "Sends a tokenizer of yours. Your corpus is not sent.")
        with gr.Row():
            page.published.render()
            repo = gr.Textbox(label="Repository", placeholder=_EXAMPLE_REPO, min_width=240, elem_id="repo")
        self._longest = output("publish-tokens")
        triggers = changes(page.refreshes[tab], page.published)
        page.events.view(tab, triggers, self._show_longest, {"name": page.published}, [self._longest])
        with gr.Row():
            public = gr.Checkbox(label="Make it public", elem_id="publish-public")
            overwrite = gr.Checkbox(label="Replace files that it already has", elem_id="publish-overwrite")
        page.remembered.update(published=page.published, publish_repo=repo)
        page.events.call([page.refreshes[tab].change], self._offer, {"chosen": page.published}, [page.published])

        self._form = {"name": page.published, "repo": repo, "public": public, "overwrite": overwrite}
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
        self._published = output("published")

        address = {"url": page.url}
        page.events.call([page.refreshes[self._tab].change], self._show_account, address, [self._account])
        outputs = [self._account, self._published]
        page.events.call([self._account.input], self._follow_sign_in, address, outputs, queue=False)
        page.events.call([self._account.clear], self._sign_out, address, [self._account])
        done = page.events.task(button.click, self._publish, self._form, status=self._published)
        page.events.call([done.then], self._show_account, address, [self._account])  # The sign-in may have run out.

    def _add_command(self) -> None:
        self._command = output("publish-help", "snippet.js")
        triggers = changes(self._page.refreshes[self._tab], *self._form.values())
        self._page.events.view(self._tab, triggers, self._show_command, self._form, [self._command])

    def _offer(self, visit: Visit, chosen: str | None) -> Updates:
        names = list(visit.workspace.tokenizers)
        if chosen not in names:
            chosen = names[-1] if names else None
        return {self._page.published: gr.update(choices=names, value=chosen)}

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
        """Also takes away “Sign in first”."""
        return self._show_account(visit, url) | {self._published: ""}

    def _sign_out(self, visit: Visit, url: str) -> Updates:
        HUB_ACCOUNTS.sign_out(visit.workspace)
        return self._show_account(visit, url)

    def _publish(self, visit: Visit, name: str | None, repo: str | None, public: bool, overwrite: bool) -> Updates:
        own = _own_tokenizer(visit, name)
        account = HUB_ACCOUNTS.account(visit.workspace)
        if account is None:
            raise OptionError("Sign in first.")
        repo = (repo or "").strip()
        if not repo:
            raise OptionError(f"Fill in Repository, such as {account.name}/my-tokenizer.")
        visit.progress("Publishing")
        with cleaned(tokenizer_files(own.exported)) as files:
            url = publish(files, repo, account.token, public=public, overwrite=overwrite)
        link = f'<a href="{escape(url)}" target="_blank" rel="noopener">{escape(repo)}</a>'
        audience = "Anyone can open it." if public else "It is private, so links and badges cannot open it."
        return {self._published: f'<p role="status">Published {escape(own.name)} as {link}. {audience}</p>'}

    def _show_command(self, visit: Visit, name: str | None, repo: str | None, public: bool, overwrite: bool) -> Updates:
        own = visit.workspace.tokenizers.get(name or "")
        if own is None:
            return {self._command: notes_html([_NONE_OWNED])}
        tokenizer_files(own.exported)  # It refuses one that failed a check.
        repo = (repo or "").strip() or _EXAMPLE_REPO
        check_repository_name(repo)
        command = f"hf auth login\ntokenloupe publish . {repo}"
        if public:
            command += " --public"
        if overwrite:
            command += " --overwrite"
        steps = "This host has no Hub sign-in. Download the tokenizer, unzip it, and run this in its folder."
        download = download_html(own, f"Download {own.name}")
        return {self._command: notes_html([steps]) + download + snippet_html(command, "command")}


def _own_tokenizer(visit: Visit, name: str | None) -> OwnTokenizer:
    tokenizers = visit.workspace.tokenizers
    if not tokenizers:
        raise OptionError(_NONE_OWNED)
    if name not in tokenizers:
        raise OptionError("Choose one of your own under “Tokenizer to publish”.")
    return tokenizers[name]
