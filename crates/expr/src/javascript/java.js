// The Java methods that conditions in real models call.
{
  // Kept here, because a variable may take the place of a global.
  const { BigInt, Math, Number, TypeError, isNaN } = globalThis;
  const define = (target, methods) => {
    for (const name in methods) {
      Object.defineProperty(target, name, { value: methods[name], writable: true, configurable: true });
    }
  };
  // Dates compare by their time, and a Long is the same number whether or not it needed a BigInt.
  const plain = (value) => (value?.getTime ? value.getTime() : value);
  const kind = (value) => (typeof value == "bigint" ? "number" : typeof value);
  const comparable = {
    equals(other) { return kind(this) == kind(other) && plain(this) == plain(other); },
    compareTo(other) {
      if (other == null || kind(this) != kind(other)) throw new TypeError(`cannot compare ${this} with ${other}`);
      return this < other ? -1 : this > other ? 1 : 0;
    },
  };
  function whole() { return typeof this == "bigint" ? this : Math.trunc(this); }
  function isEmpty() { return this.length == 0; }
  const numeric = { intValue: whole, longValue: whole, doubleValue() { return Number(this); } };
  const parse = (text) => {
    if (isNaN(text) || text === "") throw new TypeError(`${text} is not a number`);
    return /^-?\d+$/.test(text) && !Number.isSafeInteger(+text) ? BigInt(text) : +text;
  };

  for (const type of [String, Number, BigInt, Boolean, Date]) define(type.prototype, comparable);
  for (const type of [Number, BigInt]) define(type.prototype, numeric);
  define(Boolean.prototype, { booleanValue() { return this; } });
  define(Date.prototype, { before(other) { return this < other; }, after(other) { return this > other; } });
  define(String.prototype, {
    isEmpty,
    contains: "".includes,
    equalsIgnoreCase(other) { return typeof other == "string" && this.toLowerCase() == other.toLowerCase(); },
  });
  define(Array.prototype, { isEmpty, contains: [].includes, get: [].at, add: [].push, size() { return this.length; } });
  define(Boolean, { valueOf: (text) => `${text}`.toLowerCase() == "true" });
  define(String, { valueOf: String });
  globalThis.Integer = { valueOf: parse, parseInt: parse };
  globalThis.Long = { valueOf: parse, parseLong: parse };
  globalThis.Double = { valueOf: parse, parseDouble: parse };
}
