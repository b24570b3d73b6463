"""The shop's records. Doing any step again for the same process instance changes nothing more."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCHEMA = Path(__file__).resolve().parent.parent / "shop.sql"
BUSY_ONCE_CARD = "4000000000000119"
DECLINED_CARD = "4000000000000002"

Variables = dict[str, str | int | bool | None]


class ShopError(Exception):
    """A step could not be done."""


def gateway_outcome(card_number: str, *, first_attempt: bool) -> str:
    """Stand in for a payment gateway."""
    digits = card_number.replace(" ", "")
    if digits == DECLINED_CARD or not (len(digits) == 16 and digits.isascii() and digits.isdigit()):
        return "declined"
    return "busy" if digits == BUSY_ONCE_CARD and first_attempt else "charged"


class Shop:
    def __init__(self, path: str) -> None:
        self._db = sqlite3.connect(path, timeout=5, isolation_level=None)
        self._db.execute("PRAGMA foreign_keys = ON")
        self._db.executescript(SCHEMA.read_text(encoding="utf-8"))

    def check_stock(self, title: str) -> Variables:
        book = self._db.execute("SELECT author, price_cents, copies FROM stock WHERE title = ?", [title]).fetchone()
        author, price_cents, copies = book or (None, None, 0)
        return {"inStock": copies > 0, "author": author, "priceCents": price_cents}

    def confirm_order(self, instance_id: str, title: str) -> Variables:
        """Reserve a copy, unless the last one has been sold since the stock was checked."""
        with self._transaction():
            inserted = self._db.execute(
                """INSERT INTO orders (instance_id, title, price_cents, status)
                   SELECT ?, title, price_cents, iif(copies > 0, 'confirmed', 'refused') FROM stock WHERE title = ?
                   ON CONFLICT DO NOTHING""",
                [instance_id, title],
            )
            if inserted.rowcount:
                self._db.execute("UPDATE stock SET copies = copies - 1 WHERE title = ? AND copies > 0", [title])
            price_cents, status = self._order(instance_id)
        return {"reserved": status != "refused", "priceCents": price_cents}

    def record_delivery_note(self, instance_id: str, address: str) -> Variables:
        with self._transaction():
            self._db.execute(
                "INSERT INTO delivery_notes (instance_id, address) VALUES (?, ?) ON CONFLICT DO NOTHING",
                [instance_id, address],
            )
            (number,) = self._db.execute(
                "SELECT number FROM delivery_notes WHERE instance_id = ?", [instance_id]
            ).fetchone()
        return {"noteNumber": number}

    def charge_card(self, instance_id: str, card_number: str) -> Variables:
        with self._transaction():
            price_cents, _ = self._order(instance_id)
            attempts = self._db.execute("SELECT outcome FROM card_attempts WHERE instance_id = ?", [instance_id])
            earlier = [outcome for (outcome,) in attempts]
            if "charged" in earlier:
                return {}
            outcome = gateway_outcome(card_number, first_attempt=not earlier)
            self._db.execute(
                "INSERT INTO card_attempts (instance_id, amount_cents, outcome) VALUES (?, ?, ?)",
                [instance_id, price_cents, outcome],
            )
        # Raised after the commit, so that the failed attempt stays in the ledger.
        if outcome != "charged":
            raise ShopError(f"the payment gateway answered: {outcome}")
        return {}

    def ship_order(self, instance_id: str) -> Variables:
        shipped = self._db.execute(
            "UPDATE orders SET status = 'shipped' WHERE instance_id = ? AND status <> 'refused'", [instance_id]
        )
        if not shipped.rowcount:
            raise ShopError("the shop has no confirmed order to ship")
        return {}

    def _order(self, instance_id: str) -> tuple[int, str]:
        order: tuple[int, str] | None = self._db.execute(
            "SELECT price_cents, status FROM orders WHERE instance_id = ?", [instance_id]
        ).fetchone()
        if order is None:
            raise ShopError("the shop has no such order")
        return order

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # IMMEDIATE takes the write lock first, so no other worker acts between our read and our write.
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield
