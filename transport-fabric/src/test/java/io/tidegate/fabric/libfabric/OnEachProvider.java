package io.tidegate.fabric.libfabric;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test on both software providers, which between them have both ways to address memory and to sleep. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@ValueSource(strings = {"tcp", "shm"})
@interface OnEachProvider {}
