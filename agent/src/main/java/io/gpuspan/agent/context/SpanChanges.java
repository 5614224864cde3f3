package io.gpuspan.agent.context;

import io.gpuspan.agent.account.Baggage;
import io.gpuspan.agent.account.Requesters;
import io.gpuspan.agent.account.SpanFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns what one thread does to the application's spans into their {@link SpanFacts}. A span
 * processor can change a span before that is known by its id, so a change also takes the facts of
 * the span that the thread is {@code starting}, if there is one.
 */
public final class SpanChanges {
  private final Requesters requesters;
  private final HexIds ids = new HexIds();
  private final Baggage baggage;

  public SpanChanges(Requesters requesters) {
    this.requesters = requesters;
    baggage = new Baggage(requesters.keys());
  }

  /** Reads a builder, which lets go of its links and attributes as it starts the span. */
  public @Nullable SpanFacts start(Object builder) throws Throwable {
    BuilderApi sdk = BuilderApi.OF_CLASS.get(builder.getClass());
    if (sdk == null) {
      return null;
    }
    SpanApi api = sdk.spans();
    Object context = sdk.context(builder);
    Object parent = sdk.localParent(context);
    SpanFacts facts =
        requesters.start(
            sdk.name(builder),
            sdk.isEntry(builder),
            parent == null ? null : requesters.spans.use(trace(api, parent), id(api, parent)));
    if (!baggage.keys.isEmpty()) {
      api.keys().readBaggage(context, baggage);
      facts.saw(baggage);
      setAll(api, facts, sdk.attributes(builder));
    }
    List<?> links = sdk.links(builder);
    if (links != null) {
      List<SpanFacts> known = new ArrayList<>();
      for (Object link : links) {
        SpanFacts target = find(api, sdk.target(link), null);
        if (target != null) {
          known.add(target);
        }
      }
      requesters.link(facts, known);
    }
    return facts;
  }

  public void started(Object span, SpanFacts facts) throws Throwable {
    SpanApi api = SpanApi.OF_CLASS.get(span.getClass());
    Object context = api.contextOf(span);
    long id = id(api, context);
    if (id != 0) {
      requesters.spans.add(trace(api, context), id, api.spanId(context), facts);
    }
  }

  public void end(Object span) throws Throwable {
    SpanApi api = SpanApi.OF_CLASS.get(span.getClass());
    Object context = api.contextOf(span);
    requesters.ends.ended(trace(api, context), id(api, context), span, SpanEnds.OF_ANY_TRACER);
  }

  public void rename(Object span, String name, @Nullable SpanFacts starting) throws Throwable {
    SpanFacts facts = factsOf(span, starting);
    if (facts != null) {
      facts.rename(name);
    }
  }

  /** The key is a text or an {@code AttributeKey}, which prints as its text. */
  public void set(Object span, Object key, @Nullable Object value, @Nullable SpanFacts starting)
      throws Throwable {
    SpanFacts facts = baggage.keys.contains(key.toString()) ? factsOf(span, starting) : null;
    if (facts != null) {
      requesters.setAttribute(facts, key.toString(), value);
    }
  }

  public void setAll(Object span, Object attributes) throws Throwable {
    SpanFacts facts = factsOf(span, null);
    if (facts != null) {
      setAll(SpanApi.OF_CLASS.get(span.getClass()), facts, attributes);
    }
  }

  private void setAll(SpanApi api, SpanFacts facts, @Nullable Object attributes) throws Throwable {
    if (attributes != null) {
      api.keys()
          .forEach(
              attributes,
              new BiConsumer<>() {
                @Override
                public void accept(Object key, Object value) {
                  requesters.setAttribute(facts, key.toString(), value);
                }
              });
    }
  }

  public void link(Object span, Object context, @Nullable SpanFacts starting) throws Throwable {
    SpanFacts facts = factsOf(span, starting);
    SpanFacts target = find(SpanApi.OF_CLASS.get(span.getClass()), context, null);
    if (facts != null && target != null) {
      requesters.link(facts, List.of(target));
    }
  }

  private @Nullable SpanFacts factsOf(Object span, @Nullable SpanFacts starting) throws Throwable {
    SpanApi api = SpanApi.OF_CLASS.get(span.getClass());
    return find(api, api.contextOf(span), starting);
  }

  private @Nullable SpanFacts find(SpanApi api, Object context, @Nullable SpanFacts otherwise)
      throws Throwable {
    long id = id(api, context);
    if (id == 0) {
      return null;
    }
    SpanFacts facts = requesters.spans.get(trace(api, context), id);
    return facts == null ? otherwise : facts;
  }

  private long trace(SpanApi api, Object context) throws Throwable {
    return ids.parse(api.traceId(context), 16);
  }

  private long id(SpanApi api, Object context) throws Throwable {
    return ids.parse(api.spanId(context), 0);
  }
}
