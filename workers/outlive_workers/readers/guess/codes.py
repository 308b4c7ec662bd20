"""Which codes of a status column are the event."""

import re
from typing import TypedDict

from outlive_workers.readers.columns import code_key
from outlive_workers.readers.guess import vocabulary
from outlive_workers.readers.guess.interview import Interview
from outlive_workers.readers.names import word_set, words
from outlive_workers.readers.records import Field, quoted
from outlive_workers.readers.status import Code, describe_codes, status_codes
from outlive_workers.wording import capitalised, counted, listed

_YES = {"yes", "y", "ja", "j", "oui", "si", "sí", "sì", "sim", "true", "t", "wahr", "vrai", "checked", "是"}
_NO = {"no", "n", "nein", "non", "nee", "não", "nao", "false", "f", "falsch", "faux", "unchecked", "否"}
_NEGATIONS = _NO | word_set("not never none without nicht kein keine ohne pas sans sin sem senza geen niet")
_NO_EVENT = _NEGATIONS | word_set("free diseasefree absent ned awd lost remission stable")


class Coding(TypedDict, total=False):
    event_values: list[str]
    censored_values: list[str]
    competing_values: list[str]


def says_event(text: str, relapse_counts: bool = False) -> bool | None:
    """Whether a word such as "Alive" or "1:DECEASED" is the event. "Alive with relapse" may be one."""
    found = set(words(text))
    if found <= _YES | _NO:
        return None
    if relapse_counts and ("awd" in found or words(text) == ["alive", "with", "disease"]):
        return None  # the disease may have come back, or be stable
    if found & (vocabulary.LIVING | vocabulary.CENSORING):
        if relapse_counts and found & vocabulary.RELAPSE:
            return not found & _NO_EVENT
        return None if "not" in found else False
    if found & vocabulary.DEATH and words(text)[0] not in _NO_EVENT:
        return True
    if prefix := re.match(r"([01]):\D", text):  # as cBioPortal writes them
        return prefix[1] == "1"
    if found & _NO_EVENT:
        return False
    return True if found & (vocabulary.RELAPSE | {"event"}) else None


def _says_yes(text: str) -> bool | None:
    key = code_key(text)
    return True if key == 1 or key in _YES else False if key == 0 or key in _NO else None


def _legend(field: Field) -> dict[float | str, str]:
    """The meanings that a name such as "death (1=yes, 0=no)" gives its codes."""
    text = f"{field.name}; {field.description}"
    pairs = re.findall(r"(\d+)\s*[=:]\s*([^\W\d][^\d,;/()\]=]*)", text)
    pairs = pairs or [(code, word) for word, code in re.findall(r"([^\W\d]+)\s*=\s*(\d+)", text)]
    unmarked = re.findall(r"(?<![^\W_])(\d)[\s_.-]*([^\W\d_]+)", text)  # "0 dead, 1 alive"
    pairs = pairs or (unmarked if len(unmarked) > 1 else [])
    return {code_key(code): word.strip() for code, word in pairs}


def guess_coding(field: Field, interview: Interview, *, required: bool) -> Coding | None:
    """None while the user has not said, and no reading is likelier than another."""
    codes = [code for code in status_codes(field) if not code.unknown]
    if len(codes) == 1 and field.cells.has_nulls() and _marks_event(codes[0].text, field):
        return _ask_about_empty_cells(field, codes[0], interview)
    legend, name = _legend(field), vocabulary.read_name(field.name)
    texts = [legend.get(code_key(code.text), code.text) for code in codes]
    inverted = _marks_survivors(field)
    vague = not name.has(vocabulary.STATUS | vocabulary.DEATH | vocabulary.ENDPOINTS)
    relapse_counts = name.subject in vocabulary.ENDPOINTS - {"os", "dss", "css", "bcss"}
    stated, flags = [says_event(text, relapse_counts) for text in texts], list(map(_says_yes, texts))

    likeliest: list[bool] | None = None
    sure = False
    # Unlike "censored", the short form marks the event as often as not.
    two_faced = "cens" in name.words or (
        inverted and not (vocabulary.DEATH | {"event"}).isdisjoint(words(field.description))
    )
    two_faced |= inverted and name.has(vocabulary.DEATH)
    if None not in stated:
        likeliest, sure = list(map(bool, stated)), sum(map(bool, stated)) == 1
    elif len(codes) == 2 and True in stated and legend:
        likeliest, sure = list(map(bool, stated)), True
    elif stated.count(None) == 1 and False in stated:
        likeliest = [says is not False for says in stated]
    elif None not in flags and not two_faced:
        likeliest, sure = [flag != inverted for flag in flags], not inverted and not vague
    elif [code_key(text) for text in texts] == [1, 2] and not inverted:
        likeliest = [False, True]

    events = [code for code, is_event in zip(codes, likeliest or [], strict=False) if is_event]
    choices = _choices(codes, events if likeliest else None, stated)
    if sure and events and len(codes) > 1:
        return next(iter(choices.values()))
    text = f'"{field.name}" has the codes {describe_codes(codes)}.'
    if likeliest and not events:
        rows = counted(sum(code.count for code in codes), "row")
        text += f" Read as usual, that is 0 events in {rows}. Is the coding right?"
    elif inverted and likeliest:
        text += " Its name or label suggests that it marks those without the event. Which is the event?"
    else:
        text += (
            " Which is the event?"
            if len(codes) < 3
            else " What does each mean? One may be a competing event."
        )
    return interview.ask(
        f"event:{field.name}",
        text,
        choices,
        first_is_likeliest=likeliest is not None,
        required=required and likeliest is None,
    )


def _marks_survivors(field: Field) -> bool:
    """Whether its name or label suggests that "yes" stands for no event."""
    name = words(field.name)
    if name and (name[0] in _NEGATIONS - {"n", "f"} or name[-1] == "free"):
        return True
    if name and vocabulary.SURVIVAL.issuperset(name) and not field.looks_numeric:
        return True
    said = vocabulary.read_name(field.name).words.union(words(re.sub(r"[(\[].*", "", field.description)))
    return not said.isdisjoint(vocabulary.CENSORING | vocabulary.LIVING)


def _marks_event(code: str, field: Field) -> bool:
    ticked = _says_yes(code) or code.lower() in ("x", "+", "†")
    return bool(says_event(code) or (ticked and not _marks_survivors(field)))


def _ask_about_empty_cells(field: Field, event: Code, interview: Interview) -> Coding | None:
    """People often mark only those who had the event."""
    empty = counted(field.cells.null_count(), "row")
    text = f'"{field.name}" has only the code {describe_codes([event])}, and is empty in {empty}.'
    choices = {
        "They are censored": Coding(event_values=[event.text], censored_values=[""]),
        "Their status is not known": Coding(event_values=[event.text]),
    }
    return interview.ask(f"event:{field.name}", f"{text} What of those?", choices, first_is_likeliest=True)


def _choices(codes: list[Code], likeliest: list[Code] | None, stated: list[bool | None]) -> dict[str, Coding]:
    """Each reading is its events and its competing events; the other codes are censored."""
    readings: list[tuple[list[Code], list[Code]]] = [] if likeliest is None else [(likeliest, [])]
    if len(codes) < 3:
        readings += [([code], []) for code in reversed(codes)]
    else:
        censored = [code for code, says in zip(codes, stated, strict=True) if says is False] or codes[:1]
        others = [code for code in codes if code not in censored] or codes
        readings += [(others, [])]
        readings += [([code], [other for other in others if other is not code]) for code in others]
        readings += [([code], []) for code in codes]
    if len(codes) == 1:
        readings.append(([], []))

    choices: dict[str, Coding] = {}
    for events, competing in readings:
        censored = [code for code in codes if code not in events and code not in competing]
        parts = {"Event": events, "competing": competing, "censored": censored}
        label = "; ".join(
            f"{role}: {listed([quoted(c.text) for c in of])}" for role, of in parts.items() if of
        )
        # With no event in the file, the event's code is one that does not occur.
        absent = "0" if any(code_key(code.text) == 1 for code in codes) else "1"
        choices[f"{capitalised(label)} ({counted(sum(c.count for c in events), 'event')})"] = Coding(
            event_values=[code.text for code in events] or [absent],
            censored_values=[code.text for code in censored],
            competing_values=[code.text for code in competing],
        )
    return choices
