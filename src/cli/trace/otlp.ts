import { createHash } from "node:crypto";
import { type HrTime, type SpanContext, SpanKind, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, type Resource, resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace";
import type { TeamJournal } from "../../journal/team-journal.ts";
import { Refusal } from "../../team/refusal.ts";
import { quote } from "../../team/text.ts";
import { VERSION } from "../../version.ts";
import { type Span, Spans } from "./spans.ts";

const SPANS_PER_REQUEST = 512;

function createExporter(): SpanExporter {
  const { env } = process;
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  if (protocol === "http/protobuf") return new ProtobufExporter();
  if (protocol === "http/json") return new JsonExporter();
  throw new Refusal("INVALID_CONFIG", `Cannot export over ${quote(protocol)}.`, "Use http/protobuf or http/json.");
}

function hrTime(ms: number): HrTime {
  return [Math.floor(ms / 1_000), (ms % 1_000) * 1_000_000];
}

/** Ids come from the journal, so exporting again names the same trace and the same spans. */
function contextOf(span: Span): SpanContext {
  const root = (each: Span): Span => (each.parent ? root(each.parent) : each);
  const digest = (text: string): string => createHash("sha256").update(text).digest("hex");
  const traceId = digest(`${root(span).name} ${root(span).start}`).slice(0, 32);
  return { traceId, spanId: digest(`${traceId} ${span.key}`).slice(0, 16), traceFlags: TraceFlags.SAMPLED };
}

function readable(span: Span, resource: Resource): ReadableSpan {
  const start = Date.parse(span.start);
  // Events come from several clocks, which may disagree.
  const end = Math.max(Date.parse(span.end ?? span.start), start);
  const context = contextOf(span);
  return {
    name: span.name,
    kind: SpanKind.INTERNAL,
    spanContext: () => context,
    parentSpanContext: span.parent && contextOf(span.parent),
    startTime: hrTime(start),
    endTime: hrTime(end),
    duration: hrTime(end - start),
    status: span.error ? { code: SpanStatusCode.ERROR, message: span.error } : { code: SpanStatusCode.UNSET },
    attributes: span.attributes,
    events: span.marks.map((mark) => ({ ...mark, time: hrTime(Date.parse(mark.time)) })),
    links: [],
    ended: true,
    resource,
    instrumentationScope: { name: "crewline", version: VERSION },
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

/** Sends the journal as spans, and with `followUntil` goes on sending them as they end. Returns how many. */
export async function exportTrace(team: TeamJournal, followUntil?: AbortSignal): Promise<number> {
  const exporter = createExporter();
  const resource = resourceFromAttributes({ "service.name": "crewline" }).merge(
    detectResources({ detectors: [envDetector] }),
  );
  const spans = new Spans(team.name);
  let sent = 0;

  async function flush(): Promise<void> {
    for (const ended = spans.take(); ended.length > 0; ) {
      const batch = ended.splice(0, SPANS_PER_REQUEST).map((span) => readable(span, resource));
      const { code, error } = await new Promise<{ code: number; error?: Error }>((done) =>
        exporter.export(batch, done),
      );
      if (code !== 0) {
        const cause = `The collector did not take the spans: ${error?.message || "it cannot be reached"}.`;
        throw new Refusal("TRACE_FAILED", cause, "Check OTEL_EXPORTER_OTLP_ENDPOINT and run this again.");
      }
      sent += batch.length;
    }
  }

  for await (const events of team.events(0, { follow: followUntil !== undefined, signal: followUntil })) {
    for (const event of events) spans.add(event);
    await flush();
  }
  spans.endAll();
  await flush();
  await exporter.shutdown();
  return sent;
}
