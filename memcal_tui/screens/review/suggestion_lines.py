"""A suggestion: old beside new, with the keys that give another."""

from memcal_tui.api.owner import plan_values
from memcal_tui.api.views import change_view, plan_marks, plan_view, time_labels
from memcal_tui.api.views.review_case import Case
from memcal_tui.api.views.suggestions.suggestion import Suggestion
from memcal_tui.home import Home
from memcal_tui.screens.sheet import Line, Prose, Row, fixed, heading
from memcal_tui.screens.show import change_lines
from memcal_tui.screens.styled_text import Key, Words, bad, bold, dim, good, info, joined


def suggestion_rows(
    home: Home, case: Case, suggestion: Suggestion, *, spaced: bool, keys: bool
) -> list[Row]:
    """Without `keys`, for a preview, it says only what would be written."""
    lines = _lines(home, case, suggestion)
    if not keys:
        return [heading(good("Suggested"), first=not case.event), fixed(*lines)] if lines else []
    if suggestion.places and (suggestion.place is None or suggestion.places[1:]):
        offered = (
            (bold if index == suggestion.place else dim)(info(f"“{offer.values['location']}”"))
            for index, offer in enumerate(suggestion.places)
        )
        lines.append(Prose(joined(offered), (Key("place"), dim(" new place? "))))
    name = good("Suggested") if suggestion.chosen else dim("Nothing is filled in")
    return [heading(name, _other_reading(home, suggestion), first=not spaced), fixed(*lines)]


def _lines(home: Home, case: Case, suggestion: Suggestion) -> list[Line]:
    if (chosen := suggestion.chosen) is None:
        return []
    clock, event, values = home.clock, case.event, chosen.values
    one = plan_view.occurrence_of(clock, event, suggestion.occurrence) if event else None
    held = plan_values.held_values(event, one)
    differences = [
        d for d in plan_values.differences(held, values) if d.field != "end" or "end" in values
    ]
    fields = change_view.fields(clock, differences, held.get("zone"), new=event is None)
    lines = change_lines.side_by_side(fields, new=event is None)
    if one and one.key:
        lines.append(Prose(dim(f"only on {time_labels.day(clock, one.start, held['zone'])}")))
    if "start" in values:
        met = plan_marks.clashes_in_words(home, event, plan_values.as_occurrence(one, values))
        lines += [Prose(bad(met), dim("Clashes "))] if met else []
    return lines


def _other_reading(home: Home, suggestion: Suggestion) -> Words:
    """What the key would give next."""
    following = suggestion.stepped(1, 0).reading
    if following == suggestion.reading:
        return ""
    if following is None:
        return Key("reading"), dim(" none of these")
    values = suggestion.readings[following].values
    said = values.get("status") or time_labels.span(home.clock, values["start"], None)
    return Key("reading"), dim(f" {'tries' if suggestion.reading is None else 'or'} {said}")
