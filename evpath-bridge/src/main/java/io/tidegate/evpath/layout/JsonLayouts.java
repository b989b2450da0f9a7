package io.tidegate.evpath.layout;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.evpath.wire.Frames;
import java.util.ArrayList;
import java.util.List;

/** A layout as JSON, which mirrors C's lists of structs and fields. */
public final class JsonLayouts {
    private static final Key<List<AttrList>> STRUCTS = Key.nested("structs").list();
    private static final Key<List<AttrList>> FIELDS = Key.nested("fields").list();
    private static final Key<String> NAME = Key.text("name");
    private static final Key<String> TYPE = Key.text("type");
    private static final Key<Long> SIZE = Key.integer("size", 1, Frames.LIMIT).withDefault(0L);
    private static final Key<Long> OFFSET =
            Key.integer("offset", 0, Frames.LIMIT).withDefault((long) Draft.NEXT);

    private JsonLayouts() {}

    public static Layout read(String json, Layout.Machine machine) {
        var draft = new Draft(machine);
        String where = "the format description";
        try {
            DynamicEvent.fromJson(json); // only for its errors, which are in plain words
            AttrList all = AttrList.fromJson(json);
            boolean alone = all.has(FIELDS) && !all.has(STRUCTS);
            if (!alone) {
                check(all, STRUCTS);
            }
            List<AttrList> structs = alone ? List.of(all) : all.get(STRUCTS);
            if (structs.isEmpty()) {
                throw new AttrException("it has no struct");
            }
            for (AttrList struct : structs) {
                String name = struct.find(NAME).orElse("?");
                where = "struct " + name;
                check(struct, NAME, FIELDS, SIZE);
                List<Draft.Member> members = new ArrayList<>();
                for (AttrList field : struct.get(FIELDS)) {
                    where = "field '" + name + "." + field.find(NAME).orElse("?") + "'";
                    check(field, NAME, TYPE, SIZE, OFFSET);
                    members.add(new Draft.Member(
                            field.get(NAME),
                            field.get(TYPE),
                            field.get(SIZE).intValue(),
                            field.get(OFFSET).intValue()));
                }
                draft.add(name, struct.get(SIZE).intValue(), members);
            }
        } catch (AttrException e) {
            throw new FormatException(
                    where + ": " + String.valueOf(e.getMessage()).replace("attribute", "key"));
        }
        return draft.finish();
    }

    private static void check(AttrList object, Key<?>... keys) {
        object.validate(List.of(keys));
        for (Key<?> key : keys) {
            if (!object.has(key) && key.defaultValue().isEmpty()) {
                throw new AttrException("it lacks \"" + key + "\"");
            }
        }
    }

    public static String write(Layout layout) {
        List<AttrList> structs = new ArrayList<>();
        for (Struct struct : layout.inOrder()) {
            List<AttrList> fields = struct.fields.stream()
                    .map(field -> AttrList.empty()
                            .with(NAME, field.name())
                            .with(TYPE, field.text())
                            .with(SIZE, (long) field.size())
                            .with(OFFSET, (long) field.offset()))
                    .toList();
            structs.add(AttrList.empty()
                    .with(NAME, struct.name)
                    .with(SIZE, (long) struct.size)
                    .with(FIELDS, fields));
        }
        return AttrList.empty().with(STRUCTS, structs).toJson();
    }
}
