"""Names that are typed in more than one way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelsim.files.questions import Choice, Question, headings_listed, pasteable
from panelsim.files.words import listed, quoted
from panelsim.reading.entries import Entries, Labels
from panelsim.reading.options import ReadOptions
from panelsim.runtime.errors import InputError

_REPLICATE = re.compile(r"(?i)[\s_.(\-]+(rep|replicate|repeat|session)[\s_.]*\d\)?$|(?<=[a-z]{2})\.1$")
_PART = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")


def loosely(name: str) -> tuple[str, ...]:
    """The same for 001 and 1, and whatever the case, accents, spacing and punctuation."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    joined = re.sub(r"(?<=[^\W\d])[\W_]+(?=[^\W\d])", "", re.sub(r"\.0+$", "", plain.casefold()))
    return tuple(part.lstrip("0") or "0" for part in _PART.findall(joined)) or (name,)


def places_among(names: Sequence[str], known: Sequence[str]) -> NDArray[np.intp]:
    """Each name's place among the known ones, or -1. A loose match counts unless it could be another's."""
    exact = {name: place for place, name in enumerate(known)}
    places = np.array([exact.get(name, -1) for name in names], np.intp)
    if places.min(initial=0) >= 0:
        return places
    loose = defaultdict(list)
    for name, place in exact.items():
        loose[loosely(name)].append(place)
    taken = {place: name for name, place in zip(names, places.tolist(), strict=True) if place >= 0}
    for index in np.flatnonzero(places < 0).tolist():
        if found := loose.get(loosely(names[index])):
            places[index] = found[0]
            if len(found) > 1 or taken.setdefault(found[0], names[index]) != names[index]:
                rivals = dict.fromkeys(
                    [names[index], *(known[each] for each in found), taken.get(found[0], names[index])]
                )
                raise InputError(
                    f"{listed(rivals)} could be one and the same, or not. Type each id in one way."
                )
    return places


def with_settled_names(entries: Entries, options: ReadOptions) -> Entries:
    product, product_notes = respelled(_renamed(entries, options), entries.assessor)
    assessor, assessor_notes = respelled(entries.assessor, product)
    entries = replace(entries, assessor=assessor, product=product)
    _refuse_misspelling(entries, options)
    _refuse_numbered_replicates(entries, options)
    notes = entries.table.account.notes
    notes += [*product_notes, *assessor_notes]
    counts = np.bincount(product.codes)
    if rare := product.names.filter((counts <= 3) & (10 * counts <= np.median(counts))).to_pylist():
        notes.append(f"Hardly anyone rated {listed(rare)}. Check that no product's name is mistyped.")
    return entries


def _renamed(entries: Entries, options: ReadOptions) -> Labels:
    if not options.rename:
        return entries.product
    names = entries.product.names.to_pylist()
    for old, _ in options.rename:
        if pasteable(old.casefold()) not in {pasteable(name.casefold()) for name in names}:
            raise InputError(f"There is no product {quoted(old)} to rename among {headings_listed(names)}.")
    new = {pasteable(old.casefold()): new for old, new in options.rename}
    entries.table.account.notes += [f"{quoted(old)} was read as {quoted(to)}." for old, to in options.rename]
    return entries.product.renamed(pa.array([new.get(pasteable(name.casefold()), name) for name in names]))


def _refuse_misspelling(entries: Entries, options: ReadOptions) -> None:
    """Nobody rates both spellings of one product, though chance would give many people both of two."""
    names, product, assessor = (
        entries.product.names.to_pylist(),
        entries.product.codes,
        entries.assessor.codes,
    )
    accepted = {pasteable(name) for name in options.is_product}
    slips = set(alike(names))
    pairs = [*sorted(slips), *_lengthened(names), *_swapped_digits(names)]
    pairs = [pair for pair in pairs if not accepted & {pasteable(names[each]) for each in pair}]
    counts, people = np.bincount(product), len(entries.assessor.names)
    for pair in pairs[:200]:
        rare, usual = sorted(pair, key=lambda each: (counts[each], -len(names[each])))
        had = np.zeros(people, bool)
        had[assessor[product == usual]] = True
        others_each = len(product) / people - 1
        by_chance = counts[rare] * others_each * counts[usual] / max(len(product) - counts[rare], 1)
        lopsided = 4 * counts[rare] <= min(counts[usual], np.median(counts))
        same_but_for_marks = differ_in_marks_alone(names[rare], names[usual])
        doubt = (
            same_but_for_marks or lopsided or by_chance > 2 if pair in slips else lopsided and by_chance > 0.5
        )
        if doubt and not had[assessor[product == rare]].any():
            raise Question(
                f"{entries.place(int((product == rare).argmax()))} rates {quoted(names[rare])}, which is "
                f"very like {quoted(names[usual])}, and no assessor rated both.",
                [
                    Choice("they are one product", {"rename": [f"{names[rare]}={names[usual]}"]}),
                    Choice("they are two", {"is_product": [names[rare]]}),
                ],
            )


def _lengthened(names: list[str]) -> list[tuple[int, int]]:
    """Pairs such as Rye and Rye bread."""
    places = {name.casefold(): place for place, name in enumerate(names)}
    shorter = [(name.rpartition(" ")[0], place) for name, place in places.items() if name[-1].isalpha()]
    return [(places[name], place) for name, place in shorter if name in places]


def _swapped_digits(names: list[str]) -> list[tuple[int, int]]:
    """Pairs of codes such as 475 and 457, or 475 and 476."""
    sharing = defaultdict(list)
    for place, name in enumerate(names):
        if len(name) == 3 and name.isdecimal():
            for form in ("".join(sorted(name)), *(f"{name[:cut]}?{name[cut + 1 :]}" for cut in range(3))):
                sharing[form].append(place)
    return [pair for places in sharing.values() for pair in combinations(places, 2)]


def _refuse_numbered_replicates(entries: Entries, options: ReadOptions) -> None:
    """Every product comes as `Rye rep 1` and `Rye rep 2`, or as `Rye` and `Rye.1`, as R and pandas write."""
    names = entries.product.names.to_pylist()
    stems = [_REPLICATE.sub("", name) for name in names]
    twice = min(Counter(stems).values()) > 1 < len(set(stems)) and all(stems)
    if twice and pasteable(names[-1]) not in map(pasteable, options.is_product):
        renames = [f"{name}={stem}" for name, stem in zip(names, stems, strict=True) if name != stem]
        raise Question(
            f"In {entries.table.source}, {headings_listed(names)} look like replicates of "
            f"{listed(dict.fromkeys(stems))}.",
            [
                Choice("they are", {"rename": renames, "repeats": True}),
                Choice("each is a product", {"is_product": names[-1:]}),
            ],
        )


def differ_in_marks_alone(first: str, second: str) -> bool:
    """A sign means something: A+ is not A."""
    return loosely(first) == loosely(second) and not any(
        re.search(r"[+%<>]|^-|-$", each) for each in (first, second)
    )


def alike(names: list[str]) -> Iterator[tuple[int, int]]:
    """Pairs that differ in marks alone, or by one slip in a word. Bread A and Bread B do not."""
    sharing: dict[object, set[int]] = defaultdict(set)
    for index, name in enumerate(names):
        numbers = tuple(part for part in loosely(name) if part[-1:].isdecimal())
        parts = [part for part in _PART.findall(name.casefold()[:100]) if part.isalpha()]
        sharing[loosely(name), ()].add(index)
        if parts:
            sharing[tuple(parts), numbers].add(index)
        for place, part in enumerate(parts):
            for cut in range(len(part) if len(part) > 2 else 0):
                shorter = (*parts[:place], part[:cut] + part[cut + 1 :], *parts[place + 1 :])
                sharing[shorter, numbers].add(index)
    return iter(sorted({pair for group in sharing.values() for pair in combinations(sorted(group)[:20], 2)}))


def respelled(labels: Labels, partners: Labels) -> tuple[Labels, list[str]]:
    """Join names that differ only in case or spacing under the commonest, with a note for each.

    Two names that meet the same partner, such as two products that one assessor rated, stay apart.
    """
    keys = pc.utf8_lower(labels.names)
    if not pc.all(pc.ascii_is_alnum(keys)).as_py():
        keys = pc.replace_substring_regex(pc.utf8_normalize(keys, "NFKD"), r"\s+", " ")
    elif labels.names.equals(keys) or labels.names.equals(pc.ascii_upper(keys)):
        return labels, []
    groups = keys.dictionary_encode()
    if len(groups.dictionary) == len(keys):
        return labels, []
    group = groups.indices.to_numpy()
    met = pd.DataFrame({"name": labels.codes, "partner": partners.codes}).drop_duplicates()
    met["name"] = group[met["name"]]
    apart = np.isin(group, met["name"][met.duplicated()])
    by_use = np.argsort(-np.bincount(labels.codes), kind="stable")
    commonest = by_use[np.unique(group[by_use], return_index=True)[1]]
    target = np.where(apart, np.arange(len(group)), commonest[group]).astype(np.int32)
    changed = np.flatnonzero(target != np.arange(len(group)))[:5]
    notes = [
        f"{quoted(labels.names[old])} was read as {quoted(labels.names[target[old]])}." for old in changed
    ]
    return Labels(target, labels.names).take(labels.codes), notes
