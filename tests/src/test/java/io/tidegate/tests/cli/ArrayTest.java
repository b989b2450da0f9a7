package io.tidegate.tests.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.StepWriter;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code array send} and {@code array receive}. The files are made and read here, by their formats' rules. */
class ArrayTest extends CommandFixture {
    @Test
    void everyWayToSaveAnArrayGivesTheSameGroup() throws IOException {
        save("c.npy", 1, "'<u2', 'fortran_order': False, 'shape': (2, 3)", 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 255);
        save("f.npy", 2, "'<u2', 'fortran_order': True, 'shape': (2L, 3L)", 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6, 255);
        save("b.npy", 3, "'>u2', 'fortran_order': False, 'shape': (2, 3)", 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 255, 6);
        Child receiver = tidegate("array receive run out.zarr --contact-file r.contact");

        assertSucceeds(tidegate("array send run v=c.npy v=f.npy v=b.npy --to r.contact"));

        assertThat(receiver.awaitSuccess().err()).contains("out.zarr holds 3 steps");
        for (int step = 0; step < 3; step++) {
            assertThat(chunk("v/c/" + step + "/0/0")).containsExactly(1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 255);
        }
        assertThat(folder.resolve("out.zarr/v/zarr.json"))
                .content()
                .contains("\"uint16\"", "\"shape\":[3, 2, 3]", "[\"step\",\"v_0\",\"v_1\"]");
    }

    @Test
    void twoRanksShareTheChunksAndAStepShowsOnlyOnceBothAreDoneWithIt() throws IOException {
        String receive = "array receive run out.zarr --from w.contact --select 'heat[1, ::2]' --select mask --rank ";
        List<Child> ranks = List.of(tidegate(receive + "0/2"), tidegate(receive + "1/2"));
        Variable heat = Variable.of("heat", ElementType.BYTE, 2, 4)
                .withDimensions("y", "x")
                .withAttributes(AttrList.parse("units=K"));
        Variable mask = Variable.of("mask", ElementType.BOOLEAN, 4).withDimensions("x");
        try (ConnectionManager manager = ConnectionManager.open();
                ArrayWriter writer = ArrayWriter.open(manager, "run", 0, 1)) {
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("w.contact")));
            writer.awaitReaders(2, Rig.PATIENCE);
            for (byte number = 10; number <= 20; number += 10) {
                try (StepWriter step = writer.beginStep(number)) {
                    step.put(heat, Box.whole(2, 4), new byte[] {0, 0, 0, 0, number, 0, 7, 0});
                    step.put(mask, Box.whole(4), new boolean[] {true, false, false, true});
                }
            }
            writer.awaitRead(Rig.PATIENCE);
            assertThat(folder.resolve("out.zarr/zarr.json")).content().contains("\"shape\":[1, 2]");

            writer.end();
        }

        ranks.forEach(Child::awaitSuccess);
        assertThat(folder.resolve("out.zarr/zarr.json"))
                .content()
                .contains("\"shape\":[2, 2]", "{\"units\":\"K\"}", "[\"step\",\"x\"]", "[\"step\",\"mask_x\"]");
        assertThat(chunk("heat/c/1/0")).containsExactly(20, 7);
        assertThat(chunk("mask/c/1/0")).containsExactly(1, 0, 0, 1);
        assertThat(chunk("step/c/1")).containsExactly(20, 0, 0, 0, 0, 0, 0, 0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "v=a.npy; --select 'v[2]'; 2; v[2] does not lie within byte v[2]",
                "../v=a.npy; ; 2; Zarr allows no array named ../v",
                "v=a.npy v=b.npy; ; 1; has byte v[1] where the first had byte v[2]"
            })
    void aStepThatCannotBeKeptFailsBothEnds(String files, String options, int status, String message)
            throws IOException {
        save("a.npy", 1, "'|i1', 'fortran_order': False, 'shape': (2,)", 1, 2);
        save("b.npy", 1, "'|i1', 'fortran_order': False, 'shape': (1,)", 1);
        Child sender = tidegate("array send run " + files + " --contact-file w.contact");

        Child receiver = tidegate("array receive run out.zarr --from w.contact " + Objects.toString(options, ""));

        assertThat(receiver.awaitExit()).isEqualTo(status);
        assertThat(receiver.err()).contains(message);
        assertThat(sender.awaitExit()).isOne();
        assertThat(sender.err()).contains(message);
        assertThat(folder.resolve("v")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "'|i1', 'fortran_order': False, 'shape': (3,); is cut short",
                "'|i1', 'fortran_order': False, 'shape': (1,); holds more than one array",
                "'<f2', 'fortran_order': False, 'shape': (1,); cells of type <f2",
                "[('a', '<i2')], 'fortran_order': False, 'shape': (1,); holds records"
            })
    void aFileThatCannotBeSentIsNamedBeforeAnythingIs(String header, String message) throws IOException {
        save("a.npy", 1, header, 1, 2);

        assertFails(tidegate("array send run v=a.npy --contact-file w.contact"), 2, "a.npy", message);
    }

    @Test
    void aSenderFailsIfItsReaderLeavesWithStepsUnread() throws IOException {
        save("a.npy", 1, "'|i1', 'fortran_order': False, 'shape': (2,)", 1, 2);
        Child sender = tidegate("array send run v=a.npy v=a.npy --contact-file w.contact");

        try (ConnectionManager manager = ConnectionManager.open();
                ArrayReader reader = ArrayReader.open(manager, "run", Contact.of(folder.resolve("w.contact")))) {
            assertThat(reader.next(Rig.PATIENCE).number()).isZero();
        }

        assertFails(sender, 1, "left before the end");
    }

    @Test
    void aFolderThatHoldsAnythingIsLeftAlone() throws IOException {
        Path kept = Files.writeString(
                Files.createDirectory(folder.resolve("out.zarr")).resolve("zarr.json"), "old");

        assertFails(tidegate("array receive run out.zarr --from run/"), 2, "out.zarr is not empty");

        assertThat(kept).hasContent("old");
    }

    @Test
    void aFileThatIsReplacedWhileItWaitsIsNotSentUnderItsOldHeader() throws IOException {
        save("a.npy", 1, "'<i2', 'fortran_order': False, 'shape': (1,)", 1, 2);
        Child sender = tidegate("array send run v=a.npy --contact-file w.contact");
        Rig.patiently().until(() -> Files.exists(folder.resolve("w.contact")));
        save("a.npy", 1, "'>i2', 'fortran_order': False, 'shape': (1,)", 2, 1);

        Child receiver = tidegate("array receive run out.zarr --from w.contact --attrs redial-timeout=0s");

        assertFails(sender, 1, "a.npy", "has been replaced");
        assertThat(receiver.awaitExit()).isOne();
    }

    private void save(String file, int version, String fields, int... cells) throws IOException {
        byte[] header = ("{'descr': " + fields + ", }   \n").getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate((version == 1 ? 10 : 12) + header.length + cells.length)
                .order(ByteOrder.LITTLE_ENDIAN);
        bytes.put((byte) 0x93)
                .put("NUMPY".getBytes(UTF_8))
                .putShort((short) version)
                .putShort((short) header.length);
        bytes.position(version == 1 ? 10 : 12).put(header);
        IntStream.of(cells).forEach(cell -> bytes.put((byte) cell));
        Files.write(folder.resolve(file), bytes.array());
    }

    /** Returns a chunk's bytes, having checked the sum that follows them. */
    private byte[] chunk(String key) throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve("out.zarr").resolve(key));
        byte[] cells = Arrays.copyOf(bytes, bytes.length - Integer.BYTES);
        var crc = new CRC32C();
        crc.update(cells);
        assertThat(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(cells.length))
                .isEqualTo((int) crc.getValue());
        return cells;
    }
}
