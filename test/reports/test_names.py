"""Demangling, and --names."""
import pytest

from support.commands import only, table
from support.planted import Rank, Timer, root, write_run

CHANGED = [  # in full, short and merged
    ("int main(int, char**)", "main", "main"),
    ("double Ring<T>::area() const [with T = double]", "Ring<T>::area [T = double]", "Ring::area"),
    ("double Ring<double>::area() const [T = double]", "Ring<double>::area [T = double]",
     "Ring::area"),
    ("const std::map<int, char *> &ns::find(void (*)(int)) &&", "ns::find", "ns::find"),
    ("void fill(T&) [with T = int [3]]", "fill [T = int [3]]", "fill"),
    ("static std::function<void (int)> A<B<int> >::make()", "A<B<int> >::make", "A::make"),
    ("void (anonymous namespace)::helper()", "(anonymous namespace)::helper",
     "(anonymous namespace)::helper"),
    ("void {anonymous}::helper()", "{anonymous}::helper", "{anonymous}::helper"),
    ("Ring<T>::~Ring() [with T = int]", "Ring<T>::~Ring [T = int]", "Ring::~Ring"),
    ("bool operator<(const A&, const A&)", "operator<", "operator<"),
    ("std::ostream &operator<<(std::ostream &, A)", "operator<<", "operator<<"),
    ("void Task<int>::operator()(int) const", "Task<int>::operator()", "Task::operator()"),
    ("T& Vec<T>::operator[](int) [with T = int]", "Vec<T>::operator[] [T = int]",
     "Vec::operator[]"),
    ("B* A::operator->()", "A::operator->", "A::operator->"),
    ("A::operator unsigned int() const", "A::operator unsigned int", "A::operator unsigned int"),
    ("operators::Sum add<int>(int)", "add<int>", "add"),
    ("Ring<int>::area [3]", "Ring<int>::area [3]", "Ring::area [3]"),
    ("f<int>(int)::<lambda(auto:1)> [with auto:1 = int]",
     "f<int>(int)::<lambda(auto:1)> [with auto:1 = int]", "f::<lambda>"),
    ("auto f(int)::(anonymous class)::operator()(int) const",
     "f(int)::(anonymous class)::operator()", "f::<lambda>"),
    ("void each(F) [with F = main()::<lambda(int)>]", "each [F = main()::<lambda(int)>]", "each"),
]
UNCHANGED = ["step [3]", "solve (coarse)", "a < b", "copy A<int>::x to y",
             "_Znonsense", "_ZTS::x", "()", "[]", ""]
MANGLED = [
    ("_ZTS4Ring::area", "Ring::area", "Ring::area"),
    ("_ZTSN3geo4RingIdEE::area", "geo::Ring<double>::area", "geo::Ring::area"),
    ("_Z5solveIiEvT_", "void solve<int>(int)", "solve"),
]


@pytest.fixture
def shown(tmp_path):
    def name_shown(name, style):
        run = write_run(tmp_path / style, [Rank(root(1, Timer(name, 1)))])
        return only(table("flat", "--names", style, run), group="USER")["name"]
    return name_shown


@pytest.mark.parametrize("names", CHANGED + [(name,) * 3 for name in UNCHANGED])
def test_styles(shown, names):
    assert tuple(shown(names[0], style) for style in ("full", "short", "merged")) == names


@pytest.mark.parametrize("name, full, merged", MANGLED)
def test_demangling(shown, name, full, merged):
    assert (shown(name, "full"), shown(name, "merged")) == (full, merged)


def test_merged_instantiations_add_up(tmp_path):
    inner = Timer("void f(T) [with T = int]", 1)
    run = write_run(tmp_path, [Rank(root(9, Timer("void f(T) [with T = long]", 3, [inner])))])
    row = only(table("flat", "--names", "merged", run), name="f")
    assert (row["calls"], row["excl_s"], row["incl_s"]) == (2, 3, 3)
