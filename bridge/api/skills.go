package api

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/skills"
	"codexbridge/bridge/workspace"
)

// SkillSwitch switches a skill or a plugin on or off.
type SkillSwitch struct {
	Enabled bool `json:"enabled"`
}

// PluginInstall asks for a plugin to be installed or updated.
type PluginInstall struct {
	skills.PluginChoice
	Revision string `json:"revision,omitempty" jsonschema:"from its review; the plugin is refused if it has changed since"`
}

// PluginPath names one of a plugin's files.
type PluginPath struct {
	skills.PluginChoice
	Path string `json:"path"`
}

// A teaching is a request about a workspace, and perhaps one of its skills.
type teaching struct {
	*echo.Context
	workspace, skill string
}

// taught describes a route whose pattern may have :workspace and :skill. With no workspace, it is about all.
func taught[In, Out any](s *Server, pattern, summary string, do func(teaching, In) (Out, error)) route {
	return call(pattern, summary, func(c *echo.Context, in In) (out Out, err error) {
		name := skills.Global
		if slices.Contains(c.RouteInfo().Parameters, "workspace") {
			name, err = s.workspaceIn(c)
		}
		skill, bad := workspace.FromToken(c.Param("skill"))
		if err = cmp.Or(err, bad); err != nil {
			return out, err
		}
		return do(teaching{c, name, skill}, in)
	})
}

func (s *Server) skillRoutes() []route {
	const in = " /api/workspaces/:workspace/"
	return slices.Concat([]route{
		taught(s, "GET"+in+"skills", "List a workspace's skills, broken ones included", func(c teaching, _ none) ([]skills.Skill, error) {
			return s.Skills.List(c.workspace)
		}),
		taught(s, "GET"+in+"mentions", "List the skills that a message can call for with $name", func(c teaching, _ none) ([]skills.SkillMention, error) {
			return s.Skills.Mentions(c.workspace)
		}),
		taught(s, "POST"+in+"skills", "Make a skill", func(c teaching, in skills.NewSkill) (skills.SkillText, error) {
			return s.Skills.Create(c.workspace, in)
		}),
		taught(s, "GET"+in+"skills/:skill", "Read a skill; in a URL, its id is base64url", func(c teaching, _ none) (skills.SkillText, error) {
			return s.Skills.Get(c.workspace, c.skill)
		}),
		taught(s, "PUT"+in+"skills/:skill", "Save a SKILL.md, unless it has changed since it was read", func(c teaching, in skills.Edit) (skills.SkillText, error) {
			return s.Skills.Save(c.workspace, c.skill, in)
		}),
		taught(s, "PATCH"+in+"skills/:skill", "Switch a skill on or off", func(c teaching, in SkillSwitch) (none, error) {
			return none{}, s.Skills.Switch(c.workspace, c.skill, in.Enabled)
		}),
		taught(s, "DELETE"+in+"skills/:skill", "Delete a skill's folder", func(c teaching, _ none) (none, error) {
			return none{}, s.Skills.Delete(c.workspace, c.skill)
		}),
	}, s.instructionRoutes(" /api/instructions", "the global instructions"), s.instructionRoutes(in+"instructions", "a workspace's AGENTS.md"), s.pluginRoutes())
}

func (s *Server) instructionRoutes(path, what string) []route {
	return []route{
		taught(s, "GET"+path, "Read "+what+", and list the earlier versions", func(c teaching, _ none) (skills.Instructions, error) {
			return s.Skills.Instructions(c.workspace)
		}),
		taught(s, "PUT"+path, "Save "+what+", unless the text has changed since it was read", func(c teaching, in skills.Edit) (skills.Instructions, error) {
			return s.Skills.SaveInstructions(c.workspace, in)
		}),
		taught(s, "GET"+path+"/:version", "Read an earlier version of "+what, func(c teaching, _ none) (skills.EarlierInstructions, error) {
			return s.Skills.Earlier(c.workspace, c.Param("version"))
		}),
	}
}

func (s *Server) pluginRoutes() []route {
	return []route{
		get("GET /api/plugins", "List the installed plugins and the marketplaces", func(*echo.Context) (skills.Plugins, error) {
			return s.Skills.Plugins()
		}),
		call("POST /api/plugins", "Install or update a plugin", func(c *echo.Context, in PluginInstall) (skills.InstalledPlugin, error) {
			return s.Skills.Install(c.Request().Context(), in.PluginChoice, in.Revision)
		}),
		call("PATCH /api/plugins/:name", "Switch a plugin on or off", func(c *echo.Context, in SkillSwitch) (none, error) {
			return none{}, s.Skills.SwitchPlugin(c.Param("name"), in.Enabled)
		}),
		act("DELETE /api/plugins/:name", "Remove a plugin", func(c *echo.Context) error { return s.Skills.Uninstall(c.Param("name")) }),

		call("POST /api/catalogue/search", "Find plugins in the marketplaces", func(_ *echo.Context, in skills.PluginQuery) (skills.PluginPage, error) {
			return s.Skills.Search(in)
		}),
		call("POST /api/catalogue/review", "Show what a plugin holds, and what of that never runs", func(c *echo.Context, in skills.PluginChoice) (skills.PluginReview, error) {
			return s.Skills.Review(c.Request().Context(), in)
		}),
		call("POST /api/catalogue/text", "Read one of a plugin's files", func(c *echo.Context, in PluginPath) (skills.PluginText, error) {
			return s.Skills.ReadPlugin(c.Request().Context(), in.PluginChoice, in.Path)
		}),

		call("POST /api/marketplaces", "Copy a marketplace from the web or from a workspace", func(c *echo.Context, in skills.MarketplaceSource) (skills.Marketplace, error) {
			return s.Skills.AddMarketplace(c.Request().Context(), in)
		}),
		get("POST /api/marketplaces/:name/refresh", "Copy a marketplace again; installed plugins stay as they are", func(c *echo.Context) (skills.Marketplace, error) {
			return s.Skills.RefreshMarketplace(c.Request().Context(), c.Param("name"))
		}),
		act("DELETE /api/marketplaces/:name", "Remove a marketplace; installed plugins stay", func(c *echo.Context) error {
			return s.Skills.RemoveMarketplace(c.Param("name"))
		}),
	}
}
