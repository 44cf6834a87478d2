"""Draws a draft from what is stored now, so that an edit shows new counts, ratings, decisions and deletions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from claimstream.alerts import blocks
from claimstream.alerts.blocks import Block, Message, clip, context, divider, header, line, link, section
from claimstream.alerts.clock import DAY, HOUR
from claimstream.alerts.database import Database
from claimstream.alerts.drafts import Draft, Item, Spread, spread
from claimstream.claims import author_key, claim_text, states_claim
from indexer.factcheck import FactCheck
from indexer.files.dates import parse_time
from indexer.plurals import counted
from matchers.events import MatchEvent

_CHECKS_LISTED = 5
_ENTRIES_IN_FULL = 8
_BRIEF_LIST_BYTES = 2000
_STANCES = {"repeats": "repeats the claim", "disputes": "disputes the claim", "unclear": "stance unclear"}
_PAGED = "counted WHERE claim = ? AND fate = 'page'"


@dataclass(frozen=True, slots=True)
class _Check:
    factcheck: FactCheck
    former_rating: str | None

    @property
    def headline(self) -> str:
        # A rating before a headline would deny it twice: "False: No, the tower did not burn".
        label = (self.factcheck.rating or "Fact-checked") if states_claim(self.factcheck) else "Fact-check"
        return f"{line(label, 60)}: {claim_text(self.factcheck)}"


@dataclass(frozen=True, slots=True)
class Drawing:
    db: Database
    draft: Draft
    with_buttons: bool

    def message(self) -> Message:
        match self.draft.kind:
            case "alert" | "rise":
                return self._alert(self.draft.items[0])
            case "reply":
                return self._reply(self.draft.items[0])
            case "summary" | "digest":
                return self._round_up()
            case "correction":
                checks = self._checks(self.draft.items[0])
                title = f"Rating corrected. {checks[0].headline}"
                return blocks.message(title, self._fit([section(title)], ([self._rating(c)] for c in checks)))
            case "notice":
                return blocks.message(self.draft.text, [section(self.draft.text)])

    def _alert(self, item: Item) -> Message:
        checks = self._checks(item)
        title = ("Rising. " if self.draft.kind == "rise" else "") + checks[0].headline
        count = self._count(item)
        opening = [header(title)]
        if opening[0]["text"]["text"].endswith("…"):
            opening.append(section(line(claim_text(checks[0].factcheck), 800)))
        opening += [self._rating(checks[0])]
        post = [section(count), divider(), *self._post(item.keys[0], in_full=True)]
        # The post is sure of its room; other publishers' checks and further posts get what is left.
        others = [[self._rating(check, with_wording=True)] for check in checks[1:]]
        _, fitted = blocks.fitting(opening + post, others)
        opening += [group[0] for group in others[:fitted]]
        further = ([divider(), *self._post(key)] for key in item.keys[1:])
        return blocks.message(f"{line(title, 400)} – {count}", self._fit(opening + post, further))

    def _count(self, item: Item) -> str:
        total = spread(self.db, _PAGED, item.claim)
        since, found_late = self.db.one(f"SELECT min(posted_at), max(lookback) FROM {_PAGED}", item.claim)
        text = f"Seen in {_posts(total)}."
        if found_late:
            text = f"Already seen in {counted(total.posts, 'post')} since {_time(since)}, reach {total.reach:,}."
        if self.draft.kind == "rise":
            text = f"{counted(self.draft.last_hour, 'post')} in the last hour. {text}"
        for person in self.db.column("SELECT person FROM muted_claims WHERE claim = ? LIMIT 1", item.claim):
            text += f" Muted by {line(person, 80)}."
        return text

    def _reply(self, item: Item) -> Message:
        title = f"{_posts(item.new, 'more post')}."
        opening = section(title + (" Those with the most followers:" if item.new.posts > len(item.keys) else ""))
        return blocks.message(title, self._fit([opening], ([divider(), *self._post(key)] for key in item.keys)))

    def _round_up(self) -> Message:
        draft = self.draft
        claims = counted(draft.claims, "claim")
        title = f"Digest: {claims} to review" if draft.kind == "digest" else f"Summary: {claims} still spreading"
        opening = [header(title)]
        if draft.old_posts:
            opening.append(section(f"Too old to page, as from an archive: {counted(draft.old_posts, 'post')}."))
        entries = map(self._entry, draft.items[:_ENTRIES_IN_FULL])
        drawn, listed = blocks.fitting(opening, entries, spare_bytes=_BRIEF_LIST_BYTES)
        if brief := self._brief_list(draft.items[listed:]):
            drawn += [divider(), section("\n".join(brief))]
        if rest := draft.claims - listed - len(brief):
            drawn.append(context(f"And {counted(rest, 'more claim')}. `claimstream report` lists them all."))
        return blocks.message(title, drawn)

    def _brief_list(self, items: list[Item]) -> list[str]:
        lines = [
            f"• {line(check.headline, 90)} ({_posts(item.new)})" for item in items for check in self._checks(item)[:1]
        ]
        while len(orjson.dumps(lines)) > _BRIEF_LIST_BYTES:
            lines.pop()
        return lines

    def _entry(self, item: Item) -> list[Block]:
        checks = self._checks(item)
        if not checks:  # forgotten since the message was sent
            return []
        count = _posts(item.new)
        if self.draft.kind == "summary":
            count = f"{_posts(item.new, 'more post')}; {spread(self.db, _PAGED, item.claim).posts:,} in all"
        opening = section(f"{line(checks[0].headline, 250)}\n{count}")
        return [divider(), opening, self._rating(checks[0]), *self._post(item.keys[0])]

    def _checks(self, item: Item) -> list[_Check]:
        """The claim's fact-checks, first the one that the leading post matched."""
        rows = self.db.all(
            "SELECT record, former_rating FROM factchecks WHERE claim = ?"
            " ORDER BY id IN (SELECT factcheck_id FROM matches WHERE key = ?) DESC, corrected_at DESC, rowid LIMIT ?",
            *(item.claim, next(iter(item.keys), None), _CHECKS_LISTED),
        )
        return [_Check(FactCheck.model_validate_json(record), former) for record, former in rows]

    def _rating(self, check: _Check, with_wording: bool = False) -> Block:
        factcheck = check.factcheck
        text = f"Rated “{line(factcheck.rating, 200)}”" if factcheck.rating else "Checked, with no rating,"
        if not states_claim(factcheck):
            text = f"The claim was {text[0].lower()}{text[1:]}"
        text += f" by {line(factcheck.publisher or 'an unnamed publisher', 80)}"
        if check.former_rating:
            text += f" (corrected from “{line(check.former_rating, 80)}”)"
        if published := parse_time(factcheck.published):
            age = _age(self.draft.at - published.timestamp(), has_time=":" in str(factcheck.published))
            text += f", {age} ({published.date()})"
        elif factcheck.published:  # as 04/08/2025, which could be either month
            text += f", {line(factcheck.published, 40)}"
        if with_wording:
            text += f": “{line(claim_text(factcheck), 200)}”"
        return context(text, link(factcheck.url, "Fact-check"))

    def _post(self, key: str, in_full: bool = False) -> list[Block]:
        row = self.db.one("SELECT event, status FROM matches WHERE key = ?", key)
        if not row or not row["event"]:
            return [context("This post was deleted.")]
        event = MatchEvent.model_validate_json(row["event"])
        post, size = event.post, 1200 if in_full else 280
        text = _quoted(post.text, size)
        if post.quoted_text:
            text += f"\nQuoting: {_quoted(post.quoted_text, size // 2)}"
        facts = [
            line(f"@{post.author.removeprefix('@')}", 80) if post.author else "Unknown author",
            "reach unknown" if post.reach is None else line(counted(post.reach, "follower"), 40),
            _time(post.created_at.timestamp()) if post.created_at else "",
            _STANCES[event.stance],
            f"score {event.score:.2f}" + (" (review)" if event.tier == "review" else ""),
            *self._decisions(key, event, row["status"]),
            "" if in_full else f"event {line(event.id, 64)}",
        ]
        drawn = [section(text), context(_joined(facts), link(post.url, "Post"))]
        choices = _choices(key, event)
        if in_full:
            drawn.append(context(_joined([*_reasons(event), f"event {line(event.id, 64)}"])))
            drawn += [blocks.buttons(choices)] if self.with_buttons else []
        elif self.with_buttons:
            drawn[0]["accessory"] = blocks.menu(choices)
        return drawn

    def _decisions(self, key: str, event: MatchEvent, status: str) -> Iterable[str]:
        decision = self.db.one("SELECT correct, person FROM decisions WHERE key = ?", key)
        if decision:
            yield f"{'confirmed' if decision['correct'] else 'rejected'} by {line(decision['person'], 80)}"
        elif status == "rejected":
            yield "copy of a rejected post"
        muted = "SELECT person FROM mutes WHERE kind = 'author' AND name = ?"
        for person in self.db.column(muted, author_key(event.post)):
            yield f"author muted by {line(person, 80)}"

    def _fit(self, opening: list[Block], groups: Iterable[list[Block]]) -> list[Block]:
        return blocks.fitting(opening, groups)[0]


def _choices(key: str, event: MatchEvent) -> dict[str, str]:
    labels = {"confirm": "Confirm", "reject": "Reject", "factcheck": "Mute fact-check"}
    if event.post.author:
        labels["author"] = "Mute author"
    return {f"{action} {key}": label for action, label in labels.items()}


def _reasons(event: MatchEvent) -> list[str]:
    evidence = event.evidence
    return [
        evidence.retrieval and f"Why: {line(evidence.retrieval, 300)}",
        evidence.judge and f"judge: {line(evidence.judge, 200)}",
        line(evidence.explanation or "", 300),
        "the post gives another number than the claim" if evidence.numbers_differ else "",
        "the quoted post matched" if evidence.matched_part == "quoted_text" else "",
    ]


def _posts(of: Spread, noun: str = "post") -> str:
    return f"{counted(of.posts, noun)}, reach {of.reach:,}"


def _quoted(text: str, size: int) -> str:
    """So that a post is never taken for the message's own words."""
    return f"“{clip(text, size)}”"


def _joined(parts: Iterable[str]) -> str:
    return " · ".join(filter(None, parts))


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(max(moment, 0), UTC):%Y-%m-%d %H:%M} UTC"


def _age(seconds: float, has_time: bool) -> str:
    if not has_time and seconds < 2 * DAY:
        return "today" if seconds < DAY else "yesterday"
    for unit, length in (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", HOUR)):
        if seconds >= 2 * length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just published"
