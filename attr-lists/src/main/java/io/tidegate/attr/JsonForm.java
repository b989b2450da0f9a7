package io.tidegate.attr;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON form. No other class names Jackson, so a program that uses no JSON never pays to load it. */
final class JsonForm {
    private static final JsonFactory FACTORY = new JsonFactory();

    private JsonForm() {}

    static AttrList read(String json) {
        try (JsonParser in = FACTORY.createParser(json)) {
            try {
                return readDocument(in);
            } catch (JsonEOFException e) {
                throw error(in.currentLocation(), "the text ends before the object does");
            } catch (JsonProcessingException e) {
                throw error(in.currentLocation(), e.getOriginalMessage());
            } catch (AttrException e) {
                throw error(in.currentTokenLocation(), String.valueOf(e.getMessage()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String write(AttrList list) {
        var text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            writeValue(list, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static AttrList readDocument(JsonParser in) throws IOException {
        if (in.nextToken() != JsonToken.START_OBJECT) {
            throw new AttrException("expected an object, such as {\"transport\": \"socket\"}");
        }
        AttrList list = readObject(in, 1);
        if (in.nextToken() != null) {
            throw new AttrException("expected nothing after the object");
        }
        return list;
    }

    private static AttrList readObject(JsonParser in, int depth) throws IOException {
        Map<String, Object> entries = new LinkedHashMap<>();
        while (in.nextToken() != JsonToken.END_OBJECT) {
            String name = Values.checkName(in.currentName());
            if (entries.containsKey(name)) {
                throw new AttrException("'" + name + "' is set twice");
            }
            in.nextToken();
            entries.put(name, readValue(in, name, depth));
        }
        return new AttrList(entries);
    }

    private static Object readValue(JsonParser in, String name, int depth) throws IOException {
        if (depth > Values.MAX_DEPTH) {
            throw new AttrException(Values.TOO_DEEP);
        }
        return switch (in.currentToken()) {
            case START_OBJECT -> readObject(in, depth + 1);
            case START_ARRAY -> {
                List<Object> items = new ArrayList<>();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    items.add(readValue(in, name, depth + 1));
                }
                yield List.copyOf(items);
            }
            case VALUE_STRING -> Values.checkText(in.getText());
            case VALUE_NUMBER_INT -> in.getLongValue();
            case VALUE_NUMBER_FLOAT -> Values.normalize(name, in.getDoubleValue(), depth);
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            default -> throw new AttrException("attribute '" + name + "' may not hold null; leave it out instead");
        };
    }

    private static void writeValue(Object value, JsonGenerator out) throws IOException {
        if (value instanceof AttrList nested) {
            out.writeStartObject();
            for (var entry : nested.entries().entrySet()) {
                out.writeFieldName(entry.getKey());
                writeValue(entry.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                writeValue(item, out);
            }
            out.writeEndArray();
        } else if (value instanceof Long whole) {
            out.writeNumber(whole);
        } else if (value instanceof Double real) {
            out.writeNumber(real);
        } else if (value instanceof Boolean flag) {
            out.writeBoolean(flag);
        } else {
            out.writeString((String) value);
        }
    }

    private static AttrException error(JsonLocation where, String problem) {
        return new AttrException("bad JSON attributes at line " + where.getLineNr() + ", column "
                + Math.max(1, where.getColumnNr()) + ": " + problem);
    }
}
