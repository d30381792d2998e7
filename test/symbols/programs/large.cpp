// Expands to some thousand calls, most of them inlined several levels deep.
#include <map>
#include <regex>
#include <string>

int main(int count, char **arguments)
{
    std::map<std::string, int> matches;
    for (int i = 1; i < count; i++)
        matches[arguments[i]] += std::regex_search(arguments[i], std::regex(arguments[0]));
    return static_cast<int>(matches.size());
}
