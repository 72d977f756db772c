"""Opens the dialog that shares items on labelling pages. It loads on first use."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.widgets.dialogs import Busy

if TYPE_CHECKING:
    from fine_gui.services.review.run_view import Snapshot
    from fine_gui.services.shares.sources import Offer
    from fine_gui.services.studies import Study


def share_actions(
    context: WindowContext, listed_items: Callable[[], list[int]]
) -> list[WindowAction]:
    """`listed_items` gives the positions that Review lists."""

    def share(*, list_first: bool) -> None:
        from fine_gui.services.shares.sources import audit_or_list

        listed = list(listed_items())
        offer_to_share(context, lambda study, view: audit_or_list(study, view, listed, list_first))

    return [
        WindowAction(
            "share.pages",
            "Share on labelling pages…",
            lambda: share(list_first=False),
            when=When.VERDICTS_SHOWN,
        ),
        WindowAction(
            "list.share",
            "Share this list on labelling pages…",
            lambda: share(list_first=True),
            when=When.VERDICTS_SHOWN | When.IN_REVIEW,
        ),
    ]


def offer_to_share(
    context: WindowContext,
    find: "Callable[[Study, Snapshot], Offer]",
    on_shared: Callable[[], object] = lambda: None,
) -> None:
    """`find` works out, in the background, what there is to share."""
    from fine_gui.ui.sharing.share_dialog import ShareDialog

    def look() -> None:
        study = context.workspace.study
        view = context.workspace.view
        if study is None or view is None:
            return
        snapshot = view.snapshot()

        def show(offer: "Offer") -> None:
            if context.workspace.view is view:
                dialog = ShareDialog(context, offer)
                dialog.accepted.connect(on_shared)
                dialog.present()

        Busy(context.parent, "Counting the items", lambda _: find(study, snapshot), show)

    context.when_saved(look)
