"""The calls that it takes to get one ruling from a remote model."""

import re
from dataclasses import dataclass, replace

from indexer.plurals import counted
from matchers.judges.base import Pair, Ruling
from matchers.judges.dialect import Dialect
from matchers.judges.endpoint import Endpoint
from matchers.judges.prompts import Prompt, Prompter
from matchers.judges.replies import WORD_ONLY_LOG_ODDS, Reply
from matchers.judges.settings import JudgeSettings

SENTENCE_TOKENS = 60
ANSWER_TOKENS = 400  # The paper's limit.
REASONING_TOKENS = 4096
LONGEST_EXPLANATION = 600
CONTEXT_STEP = 256  # The sizes of context windows are multiples of it.
MAKE_ROOM = "give the model a larger context, or lower judge_text_bytes or judge_shots"

BORDERLINE_LOG_ODDS = -3.0
SECOND_LOOK_LOG_ODDS = 1.0
_HEDGE = re.compile(r"\b(but|(al)?though|however|while|similar|partly|partial|minor|slight|not exactly)", re.IGNORECASE)

_SECOND_LOOK = (
    "Say in one or two sentences how these statements differ. Then decide: are they about the same event, and do they "
    "differ only in minor details, such as wording or a number? Another event, place or claim is no minor detail. "
    'End with "Answer: yes" or "Answer: no".'
)
_WHY = "Say in one sentence why these statements {} about the same claim."


class NoAnswerError(Exception):
    """A reply came, but it was empty, cut off or withheld, or the model had not seen the whole prompt."""


@dataclass(frozen=True, slots=True)
class Hearing:
    settings: JudgeSettings
    prompter: Prompter
    endpoint: Endpoint
    model: str
    retries: int
    dialect: Dialect
    first_limit: int | None = 1
    """Tokens for a first, cheap try; None for a model that does not open with its verdict."""

    async def rule(self, pair: Pair) -> Ruling:
        prompt = self.prompter.render(pair)
        reply = await self.ask(prompt)
        verdict, log_odds = reply.verdict, reply.log_odds
        ruling = Ruling(
            match=bool(verdict),
            log_odds=log_odds or (WORD_ONLY_LOG_ODDS if verdict else -WORD_ONLY_LOG_ODDS),
            answer="unclear" if verdict is None else prompt.labels[not verdict],
            text_cut=prompt.text_cut,
            tokens=reply.tokens,
        )
        borderline = _HEDGE.search(reply.text) if log_odds is None else log_odds > BORDERLINE_LOG_ODDS
        if not verdict and borderline and self.settings.judge_second_look:
            reason = await self._follow_up(pair, _SECOND_LOOK)
            # Only a whole reply can overturn the first one.
            if reason.whole and (reason.verdict if reason.closing_verdict is None else reason.closing_verdict):
                answer = f"{ruling.answer}, then yes: only minor details differ"
                ruling = replace(ruling, match=True, log_odds=SECOND_LOOK_LOG_ODDS, answer=answer)
        elif self.settings.judge_explain:
            reason = await self._follow_up(pair, _WHY.format("are" if verdict else "are not"))
        else:
            return ruling
        explanation = " ".join(reason.text.split())[:LONGEST_EXPLANATION] if self.settings.judge_explain else None
        return replace(ruling, explanation=explanation or None, tokens=ruling.tokens + reason.tokens)

    async def ask(self, prompt: Prompt) -> Reply:
        """A reply that answers the prompt, by the fewest tokens that give one."""
        spent = 0
        if self.first_limit:
            reply = await self.call(prompt, self.first_limit, odds=True)
            spent = reply.tokens
        if not self.first_limit or not (reply.answered or reply.refusal):
            reply = await self._at_length(prompt, odds=True)
            reply = replace(reply, tokens=reply.tokens + spent)
        if reply.refusal:
            raise NoAnswerError(f"it withheld its reply ({self.endpoint.quote(reply.refusal)})")
        if not reply.answered:
            raise NoAnswerError(
                "its reply was empty"
                if reply.whole
                else "its reply was cut off before a verdict (a reasoning model may need a higher judge_max_tokens)"
            )
        return reply

    async def call(self, prompt: Prompt, limit: int, *, odds: bool) -> Reply:
        reply = await self._send(prompt, limit, odds=odds)
        if not reply.prompt_tokens or reply.prompt_tokens % CONTEXT_STEP:
            return reply
        # Ollama cuts a prompt to its context window and does not say so. Then a longer prompt counts no more tokens.
        longer = await self._send(replace(prompt, user=f"Read with care.\n{prompt.user}"), limit, odds=False)
        if longer.prompt_tokens == reply.prompt_tokens:
            raise NoAnswerError(f"it read only {counted(reply.prompt_tokens, 'token')} of the prompt ({MAKE_ROOM})")
        return replace(reply, tokens=reply.tokens + longer.tokens)

    async def _send(self, prompt: Prompt, limit: int, *, odds: bool) -> Reply:
        request = self.dialect.request(prompt, min(limit, self.settings.judge_max_tokens or limit), odds=odds)
        return await self.endpoint.complete({"model": self.model} | request | self.settings.judge_options, self.retries)

    async def _at_length(self, prompt: Prompt, *, odds: bool) -> Reply:
        reply = await self.call(prompt, self.settings.judge_max_tokens or ANSWER_TOKENS, odds=odds)
        if reply.text or reply.whole or self.settings.judge_max_tokens:
            return reply
        # Cut off while it was still reasoning.
        longer = await self.call(prompt, REASONING_TOKENS, odds=False)
        return replace(longer, tokens=longer.tokens + reply.tokens)

    async def _follow_up(self, pair: Pair, question: str) -> Reply:
        a, b, text_cut = self.prompter.statements(pair)
        return await self._at_length(Prompt(None, f"{a}. {b}.\n{question}", ("yes", "no"), text_cut), odds=False)
