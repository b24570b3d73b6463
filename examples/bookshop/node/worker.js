// Does the bookshop's external tasks.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Client, Variables } from "camunda-external-task-client-js";
import { Shop } from "./shop.js";

/** @import { Task, TaskService } from "camunda-external-task-client-js" */
/** @import { Values } from "./shop.js" */
/** @typedef {(task: Task, instance: string, service: TaskService) => Values | Promise<Values>} Step */

const RETRIES = 2;
const RETRY_TIMEOUT_MS = 1000;

const { values: options } = parseArgs({
  options: {
    server: { type: "string", default: process.env.BOOKSHOP_SERVER ?? "http://127.0.0.1:8080/engine-rest" },
    db: { type: "string", default: process.env.BOOKSHOP_DB ?? "shop.db" },
    "lock-ms": { type: "string", default: "10000" },
    "packing-ms": { type: "string", default: "500" },
  },
});
const lockMs = milliseconds("lock-ms");
const packingMs = milliseconds("packing-ms");
const shop = new Shop(options.db);

/** @type {Record<string, Step>} */
const steps = {
  "check-stock": (task) => shop.checkStock(text(task, "title")),
  "confirm-order": (task, instance) => shop.confirmOrder(instance, text(task, "title")),
  "record-delivery-note": (task, instance) => shop.recordDeliveryNote(instance, text(task, "address")),
  "charge-card": (task, instance) => shop.chargeCard(instance, text(task, "cardNumber")),
  "ship-order": async (task, instance, service) => {
    // Packing may outlast the lock.
    await service.extendLock(task, packingMs + lockMs);
    await sleep(packingMs);
    return shop.shipOrder(instance);
  },
};

// The engine tells lock holders apart by worker id, so each copy needs its own.
const workerId = `node-${randomUUID()}`;
const client = new Client({
  baseUrl: options.server,
  workerId,
  lockDuration: lockMs,
  asyncResponseTimeout: 30_000,
  autoPoll: false,
});
for (const [topic, step] of Object.entries(steps)) {
  client.subscribe(topic, ({ task, taskService }) => perform(step, task, taskService).catch(warn));
}
client.on("poll:error", warn);
client.start();
console.error(`${workerId} takes tasks from ${options.server}`);

/**
 * @param {Step} step
 * @param {Task} task
 * @param {TaskService} service
 */
async function perform(step, task, service) {
  const instance = /** @type {string} */ (task.processInstanceId);
  let values;
  try {
    values = await step(task, instance, service);
  } catch (error) {
    const { message, stack } = /** @type {Error} */ (error);
    console.error(`${task.topicName} ${instance} failed: ${message}`);
    // A task has no retry count until its first failure; at zero the engine raises an incident.
    const retries = task.retries ? task.retries - 1 : RETRIES;
    const failure = { errorMessage: message, errorDetails: stack, retries, retryTimeout: RETRY_TIMEOUT_MS };
    return service.handleFailure(task, failure);
  }
  console.error(`${task.topicName} ${instance} done`);
  return service.complete(task, new Variables().setAll(values));
}

/**
 * @param {Task} task
 * @param {string} name
 */
function text(task, name) {
  const value = task.variables.get(name);
  if (value === undefined || value === null) throw new Error(`the variable ${name} has no value`);
  return String(value);
}

/** @param {"lock-ms" | "packing-ms"} option */
function milliseconds(option) {
  const value = Number(options[option]);
  if (Number.isInteger(value) && value > 0) return value;
  console.error(`--${option} must be a whole number above zero`);
  process.exit(2);
}

/** @param {Error} error */
function warn(error) {
  console.error(`request to the engine failed: ${error.message}`);
}
