// A Date whose clock is the host's and whose local time is UTC, whatever the machine's zone.
(Native, now) => {
  const { prototype, UTC } = Native;
  const parseWithZone = Native.parse;
  const parse = (given) => {
    const text = `${given}`;
    if (/^([+-]\d\d)?\d{4}(-\d\d){0,2}$/.test(text)) return parseWithZone(text);
    if (/^[-+\d]+T/.test(text)) return parseWithZone(/T.*[Z+-]/.test(text) ? text : `${text}Z`);
    // A zone later in the text overrides this one.
    return parseWithZone(`UTC ${text}`);
  };
  const instant = (given) => {
    if (given.length != 1) return given.length ? UTC(...given) : now;
    const [value] = given;
    return typeof value == "string" || value instanceof String ? parse(value) : +value;
  };
  function Date(...given) {
    return new.target ? Reflect.construct(Native, [instant(given)], new.target) : `${new Native(now)}`;
  }
  Object.assign(Date, { prototype, UTC, parse, now: () => now });

  for (const unit of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    for (const verb of ["get", "set"]) prototype[verb + unit] = prototype[`${verb}UTC${unit}`];
  }
  // Rearranges the parts of "Tue, 01 Jan 2030 12:00:00 GMT".
  const spelled = (spell) => function () {
    return isNaN(this) ? "Invalid Date" : spell(this.toUTCString().split(/,? /));
  };
  const day = ([weekday, date, month, year]) => `${weekday} ${month} ${date} ${year}`;
  const time = (parts) => `${parts[4]} GMT+0000`;
  const both = (parts) => `${day(parts)} ${time(parts)}`;
  Object.assign(prototype, {
    constructor: Date,
    getDay: prototype.getUTCDay,
    getTimezoneOffset: () => 0,
    getYear() { return this.getUTCFullYear() - 1900; },
    setYear(year) { return this.setUTCFullYear(year >= 0 && year < 100 ? 1900 + +year : year); },
    toString: spelled(both),
    toDateString: spelled(day),
    toTimeString: spelled(time),
    toLocaleString: spelled(both),
    toLocaleDateString: spelled(day),
    toLocaleTimeString: spelled(time),
  });
  return Date;
}
