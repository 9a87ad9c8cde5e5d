"""Draw IBANs that pass mod 97 and the country's own check."""

import random
from collections.abc import Callable
from itertools import cycle

import regex
from stdnum import iban, luhn
from stdnum.es import ccc
from stdnum.exceptions import ValidationError

from pii_trace.values.kinds.shapes import same_shape

LAYOUT = regex.compile(r"(?P<country>[A-Z]{2})\d\d(?P<bban>(?P<bank>[A-Z]{4})?[A-Z\d]{7,30})")
TRIES = 200
RIB_LETTERS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "12345678912345678923456789")
CIN_ODD = (1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23)


def draw_iban(key: str, rng: random.Random) -> str | None:
    """Another IBAN of the same country, if the key is laid out as one. A bank's letters stay; branch codes do not."""
    layout = LAYOUT.fullmatch(key.upper())
    if not layout or not iban.is_valid(_whole(layout["country"], layout["bban"]), check_country=False):
        return None
    country, bank = layout["country"], layout["bank"] or ""
    for _ in range(TRIES):
        bban = bank + same_shape(layout["bban"][len(bank) :], rng)
        checked = NATIONAL_CHECKS.get(country, str)(bban)
        if len(checked) == len(bban) and iban.is_valid(drawn := _whole(country, checked)):
            return drawn.lower()
    return None


def _whole(country: str, bban: str) -> str:
    try:
        return f"{country}{iban.calc_check_digits(f'{country}00{bban}')}{bban}"
    except ValidationError:
        return ""


def _weighted(digits: str, weights: tuple[int, ...]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, cycle(weights)))


def _mod_11(digits: str, weights: tuple[int, ...]) -> str:
    """With a last digit that makes the weighted sum a multiple of 11; too long when there is none."""
    return f"{digits[:-1]}{-_weighted(digits[:-1], weights) % 11}"


def _czech(bban: str) -> str:
    return bban[:4] + _mod_11(bban[4:10], (10, 5, 8, 4, 2)) + _mod_11(bban[10:], (6, 3, 7, 9, 10, 5, 8, 4, 2))


def _french(bban: str) -> str:
    return f"{bban[:-2]}{97 - int(bban[:-2].translate(RIB_LETTERS)) * 100 % 97:02}"


def _italian(bban: str) -> str:
    values = [int(character) if character.isdecimal() else ord(character) - ord("A") for character in bban[1:]]
    return chr(ord("A") + (sum(CIN_ODD[value] for value in values[::2]) + sum(values[1::2])) % 26) + bban[1:]


# Each sets the check digits of a national account number. python-stdnum then tests those of BE, ES, ME and NO.
NATIONAL_CHECKS: dict[str, Callable[[str], str]] = {
    "BE": lambda bban: f"{bban[:-2]}{int(bban[:-2]) % 97 or 97:02}",
    "ES": lambda bban: bban[:8] + ccc.calc_check_digits(bban) + bban[10:],
    "FI": lambda bban: bban[:-1] + luhn.calc_check_digit(bban[:-1]),
    "NL": lambda bban: bban[:4] + _mod_11(bban[4:], (10, 9, 8, 7, 6, 5, 4, 3, 2)),
    "PL": lambda bban: f"{bban[:7]}{-_weighted(bban[:7], (3, 9, 7, 1)) % 10}{bban[8:]}",
    **dict.fromkeys(("CZ", "SK"), _czech),
    **dict.fromkeys(("FR", "MC"), _french),
    **dict.fromkeys(("IT", "SM"), _italian),
    **dict.fromkeys(("PT", "ME", "RS", "SI", "BA"), lambda bban: f"{bban[:-2]}{98 - int(bban[:-2]) * 100 % 97:02}"),
}
