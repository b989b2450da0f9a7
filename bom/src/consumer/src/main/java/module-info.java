module consumer {
    requires io.tidegate;
    requires io.tidegate.evpath;

    opens consumer to
            io.tidegate;
}
