// The shop's records. Doing any step again for the same process instance changes nothing more.

import { readFileSync } from "node:fs";
import Database from "libsql";

const SCHEMA = new URL("../shop.sql", import.meta.url);
const BUSY_ONCE_CARD = "4000000000000119";
const DECLINED_CARD = "4000000000000002";

/** @typedef {Record<string, string | number | boolean | null>} Values */
/** @typedef {{ author: string, price_cents: number, copies: number }} Book */
/** @typedef {{ price_cents: number, status: string }} Order */

/**
 * Stands in for a payment gateway.
 * @param {string} cardNumber
 * @param {boolean} firstAttempt
 */
function gatewayOutcome(cardNumber, firstAttempt) {
  const digits = cardNumber.replaceAll(" ", "");
  if (digits === DECLINED_CARD || !/^\d{16}$/.test(digits)) return "declined";
  return digits === BUSY_ONCE_CARD && firstAttempt ? "busy" : "charged";
}

export class Shop {
  #db;

  /** @param {string} path */
  constructor(path) {
    this.#db = new Database(path, { timeout: 5000 });
    this.#db.exec("PRAGMA foreign_keys = ON");
    this.#db.exec(readFileSync(SCHEMA, "utf8"));
  }

  /** @param {string} title */
  checkStock(title) {
    const [book] = /** @type {Book[]} */ (
      this.#db.prepare("SELECT author, price_cents, copies FROM stock WHERE title = ?").all(title)
    );
    if (!book) return { inStock: false, author: null, priceCents: null };
    return { inStock: book.copies > 0, author: book.author, priceCents: book.price_cents };
  }

  /**
   * Reserves a copy, unless the last one has been sold since the stock was checked.
   * @param {string} instanceId
   * @param {string} title
   */
  confirmOrder(instanceId, title) {
    return this.#transaction(() => {
      const inserted = this.#db
        .prepare(
          `INSERT INTO orders (instance_id, title, price_cents, status)
           SELECT ?, title, price_cents, iif(copies > 0, 'confirmed', 'refused') FROM stock WHERE title = ?
           ON CONFLICT DO NOTHING`,
        )
        .run(instanceId, title);
      if (inserted.changes) {
        this.#db.prepare("UPDATE stock SET copies = copies - 1 WHERE title = ? AND copies > 0").run(title);
      }
      const order = this.#order(instanceId);
      return { reserved: order.status !== "refused", priceCents: order.price_cents };
    });
  }

  /**
   * @param {string} instanceId
   * @param {string} address
   */
  recordDeliveryNote(instanceId, address) {
    return this.#transaction(() => {
      this.#db
        .prepare("INSERT INTO delivery_notes (instance_id, address) VALUES (?, ?) ON CONFLICT DO NOTHING")
        .run(instanceId, address);
      const [note] = /** @type {[{ number: number }]} */ (
        this.#db.prepare("SELECT number FROM delivery_notes WHERE instance_id = ?").all(instanceId)
      );
      return { noteNumber: note.number };
    });
  }

  /**
   * @param {string} instanceId
   * @param {string} cardNumber
   */
  chargeCard(instanceId, cardNumber) {
    const outcome = this.#transaction(() => {
      const order = this.#order(instanceId);
      const earlier = /** @type {{ outcome: string }[]} */ (
        this.#db.prepare("SELECT outcome FROM card_attempts WHERE instance_id = ?").all(instanceId)
      );
      if (earlier.some((attempt) => attempt.outcome === "charged")) return "charged";
      const answer = gatewayOutcome(cardNumber, earlier.length === 0);
      this.#db
        .prepare("INSERT INTO card_attempts (instance_id, amount_cents, outcome) VALUES (?, ?, ?)")
        .run(instanceId, order.price_cents, answer);
      return answer;
    });
    // Thrown after the commit, so that the failed attempt stays in the ledger.
    if (outcome !== "charged") throw new Error(`the payment gateway answered: ${outcome}`);
    return {};
  }

  /** @param {string} instanceId */
  shipOrder(instanceId) {
    const shipped = this.#transaction(() =>
      this.#db
        .prepare("UPDATE orders SET status = 'shipped' WHERE instance_id = ? AND status <> 'refused'")
        .run(instanceId),
    );
    if (!shipped.changes) throw new Error("the shop has no confirmed order to ship");
    return {};
  }

  /** @param {string} instanceId */
  #order(instanceId) {
    const [order] = /** @type {Order[]} */ (
      this.#db.prepare("SELECT price_cents, status FROM orders WHERE instance_id = ?").all(instanceId)
    );
    if (!order) throw new Error("the shop has no such order");
    return order;
  }

  /**
   * IMMEDIATE takes the write lock first, so no other worker acts between our read and our write.
   * @template T
   * @param {() => T} work
   * @returns {T}
   */
  #transaction(work) {
    return this.#db.transaction(work).immediate();
  }
}
