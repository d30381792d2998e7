# Turns a program's --help into its manual page. Needs the variables name and version.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function section(title) {
    print ".SH " toupper(title)
    in_paragraph = in_entry = 0
}

BEGIN {
    purpose["pprof"] = purpose["profmpi"] = "report on the performance of an MPI program"
    purpose["profrun"] = "profile a program without rebuilding it"
    print ".TH " toupper(name) " 1 \"\" \"profmpi " version "\" \"User Commands\"\n.ad l\n.nh"
    section("name")
    print name " \\- " (name in purpose ? purpose[name] : "compile and link a program with profmpi")
    section("synopsis")
}

NR == 1 {
    sub(/^Usage: /, "")
    print escaped($0)
    section("description")
    next
}

/^$/ { in_paragraph = in_entry = 0; next }

/^[A-Z][^.]*:$/ { section(substr($0, 1, length($0) - 1)); next }

/^              / && in_entry { sub(/^ +/, ""); print escaped($0); next }

/^ / {
    sub(/^ +/, "")
    split_at = match($0, /  +/)
    print ".TP\n.B " escaped(split_at ? substr($0, 1, split_at - 1) : $0)
    if (split_at)
        print escaped(substr($0, split_at + RLENGTH))
    in_entry = 1
    in_paragraph = 0
    next
}

{
    if (!in_paragraph)
        print ".PP"
    print escaped($0)
    in_paragraph = 1
    in_entry = 0
}

END {
    section("see also")
    print "The manual in share/doc/profmpi, under the prefix of this installation."
}
