import type { Schemas } from "@/api/client";

const quoted = (name: unknown) => `“${name}”`;
const anyOf = (values: unknown[] = []) => values.map(quoted).join(" or ");

/** An endpoint's request in sentences, for the user to check. */
export function describeEndpoint(endpoint: Schemas["EndpointRequest"]): string {
  const { time, event, origin, last_contact, start, unit, earliest_of, competing_endpoints } = endpoint;
  const { event_values, censored_values, competing_values, censor_after, censor_date } = endpoint;
  const sentences = [
    earliest_of?.length && `The earliest event of ${anyOf(earliest_of)}`,
    time &&
      `Time is ${origin ? `from ${quoted(origin)} to ` : ""}${quoted(time)}${unit ? `, in ${unit}` : ""}`,
    event && `The event is where ${quoted(event)} is ${anyOf(event_values)}`,
    time && !event && `The event is where ${quoted(time)} is filled in`,
    competing_values?.length && `${anyOf(competing_values)} is a competing event`,
    competing_endpoints?.length && `${anyOf(competing_endpoints)} is a competing event`,
    censored_values?.length && `${anyOf(censored_values)} is censored`,
    last_contact && `The others are censored at ${quoted(last_contact)}`,
    start && `Patients enter at ${quoted(start)}`,
    censor_after && `Follow-up ends after ${`${censor_after} ${unit ?? ""}`.trim()}`,
    censor_date && `Follow-up ends on ${censor_date}`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}
