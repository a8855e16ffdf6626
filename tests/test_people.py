import pytest

from arena.people import Match, Person, match, meant_by, same_name

ADA = Person(name="Ada Sample", id="0012345", login="asample", email="ada@example.edu")
SAMS = [
    Person(name="Sam Specimen", id="S-1001", login="sam", canvas_id="41"),
    Person(name="Sam Specimen", id="S-1002", login="sam2", canvas_id="42"),
]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Zoë Exámple", "EXAMPLE, Zoe", True),
        ("Ada May O'Sample", "osampleadamay", True),
        ("Søren Przykład", "Soren Przyklad", True),
        ("Ada Sample", "Ada Samples", False),
        ("राम", "रमा", False),
        ("カク", "ガク", False),
        ("", "", False),
    ],
)
def test_names_are_the_same_whatever_their_accents_and_order(one, other, same):
    assert same_name(one, other) is same


@pytest.mark.parametrize(
    ("claim", "found"),
    [
        (Person(name="Quite Another", canvas_id="42"), Match(2)),
        (Person(name="Sam Specimen", id="s-1001"), Match(1)),
        (Person(id="12345"), Match(0)),
        (Person(name="Ada Married", id="0012345"), Match(0)),
        (Person(name="Ada May Sample", email="ADA@example.edu"), Match(0)),
        (Person(name="Quite Another", id="0012345", login="asample"), Match(0)),
        (Person(name="Ada Sample", id="asample"), Match(0)),
        (Person(name="Sample, Ada"), Match(0, by_name=True)),
        (Person(name="Sam Specimen"), Match(maybe=(1, 2))),
        (Person(name="Quite Another", id="0012345"), Match(maybe=(0,))),
        (Person(name="Sam Specimen", login="sam", canvas_id="43"), Match()),
        (Person(name="Ada Sample", id="0099999"), Match()),
        (Person(name="Sibling Sample", email="ada@example.edu"), Match()),
        (Person(), Match()),
    ],
)
def test_a_claim_is_matched_only_beyond_doubt(claim, found):
    assert match([claim], [ADA, *SAMS]) == [found]


def test_two_claims_never_get_one_person():
    named = Person(name="Ada Sample")
    assert match([named, named], [ADA]) == [Match(maybe=(0,))] * 2
    assert match([named, ADA], [ADA]) == [Match(maybe=(0,)), Match(0)]


def test_a_shifted_row_number_does_not_give_away_a_neighbours_place():
    known = [Person(name="Ada Sample", id="1"), Person(name="Bo Sample", id="2")]
    assert match([Person(name="Bo Sample", id="1")], known) == [Match(maybe=(0,))]


def test_names_that_differ_only_in_order_are_each_their_own():
    both = [Person(name="Ann Sample"), Person(name="Sample Ann")]
    assert [found.known for found in match(both, both)] == [0, 1]
    assert match([Person(name="Sample, Ann")], both) == [Match(maybe=(0, 1))]
    assert meant_by("sample ann", both) == [1]


def test_moodles_ids_count_only_within_one_assignment():
    known = [Person(name="Ada Sample", moodle_id="1"), Person(name="Bo Sample", moodle_id="2")]
    namesake = Person(name="Bo Sample", moodle_id="9")
    assert match([known[0], namesake], known) == [Match(0), Match()]
    assert match([namesake], known) == [Match(1, by_name=True)]


def test_the_largest_class_is_matched():
    known = [Person(name=f"Sample {at}", id=f"S{at}") for at in range(5000)]
    found = match([Person(name=one.name) for one in known], known)
    assert [one.known for one in found] == list(range(5000))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" ADA@example.edu ", [0]),
        ("12345", [0]),
        ("sampleada_0012345", [0]),
        ("sample_ada", [0]),
        ("Sam Specimen", [1, 2]),
        ("Sam Specimen (S-1002)", [2]),
        ("Ada Sample 42", []),
        ("Ada", []),
        ("", []),
    ],
)
def test_a_typed_word_means_an_id_a_name_or_both(typed, meant):
    assert meant_by(typed, [ADA, *SAMS]) == meant


def test_a_person_is_shown_by_name_and_number():
    shown = [ADA, Person(name="Bo Sample"), Person(moodle_id="7")]
    assert list(map(str, shown)) == ["Ada Sample (0012345)", "Bo Sample", "7"]
