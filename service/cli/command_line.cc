#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/join.hpp>
#include <print>
#include <ranges>

#include "base/error.h"
#include "base/logging.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/machine.h"
#include "cli/setting_sources.h"

namespace actionlog {
namespace {

using Flags = std::vector<std::pair<std::string, std::string>>;  // By the names of their settings.

void add_flag(CLI::App& app, const Setting& setting, Flags& given) {
  const bool is_operand = setting.target.form == Setting::Form::operands;
  const std::string flag = is_operand ? setting.name : "--" + setting.name;
  if (setting.target.form == Setting::Form::flag) {
    app.add_flag_function(
        flag, [&](std::int64_t count) { given.emplace_back(setting.name, count > 0 ? "true" : "false"); },
        setting.help);
    return;
  }
  const auto take = [&](CLI::results_t values) {
    // A list replaces the one before it, so repeats of its flag must come as one.
    if (setting.target.form == Setting::Form::list) values = {boost::join(values, ",")};
    for (const std::string& value : values) given.emplace_back(setting.name, value);
    return true;
  };
  CLI::Option* option = app.add_option(flag, CLI::callback_t(take), setting.help)
                            ->type_name(setting.target.placeholder)
                            ->default_str(setting.target.shown_default)
                            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (is_operand) option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

// Throws for the first word that `app` did not understand.
void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  const std::string wrong = extras[0].substr(0, extras[0].find('='));
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::string closest = closest_name(wrong, names);
  throw Error("{} does not take {}{}", app.get_name(), wrong,
              closest.empty() ? "; see --help" : std::format("; did you mean {}?", closest));
}

// Flags belong to one command, so two commands may give one name different meanings.
const Setting& flag_named(std::span<const Setting> declared, std::string_view command,
                          const std::string& name) {
  return *std::ranges::find_if(declared, [&](const Setting& setting) {
    return setting.name == name && std::ranges::contains(setting.commands, command);
  });
}

// "plan check" is the command `check` of the group `plan`.
CLI::App& add_command(CLI::App& app, std::string_view name) {
  CLI::App* parent = &app;
  for (const auto word : std::views::split(name, ' ')) {
    const std::string text(word.begin(), word.end());
    CLI::App* known = parent->get_subcommand_no_throw(text);
    parent = known != nullptr ? known : parent->require_subcommand(0, 1)->add_subcommand(text);
  }
  return *parent;
}

Settings read_settings(std::string_view command, const Flags& flags) {
  Settings settings;
  const std::vector<Setting> declared = declare_settings(settings);
  const auto read_flags_and_environment = [&](bool with_flag_only) {
    read_environment(declared);
    for (const auto& [name, text] : flags) {
      const Setting& setting = flag_named(declared, command, name);
      if (with_flag_only || !setting.is_flag_only) assign(setting, text, "--" + name);
    }
  };
  read_flags_and_environment(true);  // They name the file, and then they beat it.
  if (!settings.config.empty()) {
    read_config_file(declared, std::string(settings.config));
    read_flags_and_environment(false);
  }
  complete_settings(settings);
  settings.read_again = [command, flags] { return read_settings(command, flags); };
  return settings;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  Settings settings;
  const std::vector<Setting> declared = declare_settings(settings);
  Flags flags;
  CLI::App app("User actions from HTTP to hourly Parquet, with none lost or doubled.", "actionlog");
  app.set_version_flag("--version", "actionlog " + product_version());
  app.allow_extras();
  std::map<const CLI::App*, const Command*> by_app;
  for (const Command& command : all_commands()) {
    CLI::App& options = add_command(app, command.name);
    if (command.run != nullptr) by_app[&options] = &command;
    options.description(command.summary);
    options.footer(std::format("Example: actionlog {}", command.example));
    for (const Setting& setting : declared) {
      if (std::ranges::contains(setting.commands, command.name)) add_flag(options, setting, flags);
    }
  }

  const Command* running = nullptr;
  try {
    app.parse(argc, argv);
    const CLI::App* chosen = &app;
    for (refuse_extras(app); !chosen->get_subcommands().empty(); refuse_extras(*chosen))
      chosen = chosen->get_subcommands().front();
    if (!by_app.contains(chosen)) throw Error("a command is needed\n\n{}", app.help());
    const Command& command = *by_app.at(chosen);
    settings = read_settings(command.name, flags);
    running = &command;
    raise_file_limit();
    const int code = command.run(settings);
    if (std::fflush(stdout) != 0)
      throw Error("cannot write the output: {}", std::generic_category().message(errno));
    return code;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const std::exception& error) {
    if (running != nullptr && running->is_service) {
      say(Level::error, std::format("{} (exiting)", error.what()));
    } else {
      std::println(stderr, "actionlog: {}", error.what());
    }
    return running != nullptr ? 1 : 2;
  }
}

}  // namespace actionlog
