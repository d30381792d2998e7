# shellcheck shell=sh disable=SC2154 # configure sets the options
# Finds a JDK: that of JAVA_HOME, or of the javac on the PATH, or the system's.

probe_java() {
    javac_on_path=$(readlink -f "$(command -v javac)" 2>/dev/null)
    for home in "${JAVA_HOME:-}" "${javac_on_path%/bin/javac}" /usr/lib/jvm/default-java; do
        case $home in *[!-+./0-9@A-Z_a-z]*) continue ;; esac # make cannot take other characters
        if [ "$want_java" != no ] && [ -f "$home/include/jvmti.h" ] && [ -x "$home/bin/jar" ] &&
            links JVMTI 'stddef.h jvmti.h' 'return !offsetof(struct jvmtiInterface_1_, GetNamedModule);' \
                -isystem "$home/include" -isystem "$home/include/linux" &&
            logged "$home/bin/javac" -J-XX:TieredStopAtLevel=1 --release 8 -version; then
            define HAVE_JAVA 1
            setting JDK "$home"
            summarise Java "$home"
            return
        fi
    done
    absent Java "$want_java" "Java's methods are not timed" 'default-jdk-headless (9 or later)'
}
