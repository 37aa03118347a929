package api

import (
	"context"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/home"
	"codexbridge/bridge/problem"
)

var errHomeOff = problem.New(problem.Conflict, "home_off", "The home tools are off. Switch on Home tools (enable_home_tools) in the add-on's Configuration tab, or serve with --enable-home-tools and --home-url.")

// HomeSearch looks for something to hide.
type HomeSearch struct {
	Text string `json:"text"`
}

// HomeAsking says whether something runs without approval.
type HomeAsking struct {
	ID      string `json:"id" jsonschema:"one of the rules' choices"`
	Unasked bool   `json:"unasked"`
}

func (s *Server) homeRoutes() []route {
	decide := func(pattern, summary string, do func(*home.Service, context.Context, string, string) (home.HomeChange, error)) route {
		return get(pattern, summary, func(c *echo.Context) (home.HomeChange, error) {
			return do(s.Home, c.Request().Context(), c.Param("id"), userOf(c))
		})
	}
	routes := []route{
		get("GET /api/home/changes?before", "List the proposals, and a page of the changes to the home", func(c *echo.Context) (home.HomeChangePage, error) {
			return s.Home.List(c.QueryParam("before"))
		}),
		get("GET /api/home/changes/:id", "One change to the home", func(c *echo.Context) (home.HomeChange, error) {
			return s.Home.Get(c.Param("id"))
		}),
		decide("POST /api/home/changes/:id/approve", "Apply a proposal, unless what it changes has changed", (*home.Service).Approve),
		decide("POST /api/home/changes/:id/decline", "Decline a proposal", (*home.Service).Decline),
		decide("POST /api/home/changes/:id/undo", "Undo a change, unless what it changed has changed again", (*home.Service).Undo),

		get("GET /api/home/rules", "What is hidden from Codex, what runs unasked, and whether coordinates are exact", func(*echo.Context) (home.HomeRules, error) {
			return s.Home.Rules(), nil
		}),
		call("POST /api/home/rules/hidden", "Hide an entity, an area or a domain, or show it again", func(c *echo.Context, in home.HomeHiding) (home.HomeRules, error) {
			err := s.Home.Hide(c.Request().Context(), in)
			return s.Home.Rules(), err
		}),
		call("POST /api/home/rules/unasked", "Let something run without approval, or have it ask again", func(_ *echo.Context, in HomeAsking) (home.HomeRules, error) {
			err := s.Home.SetUnasked(in.ID, in.Unasked)
			return s.Home.Rules(), err
		}),
		call("POST /api/home/rules/location", "Give Codex exact coordinates, or round them to about 10 km", func(_ *echo.Context, in home.HomeLocationRule) (home.HomeRules, error) {
			err := s.Home.SetExactLocation(in.Exact)
			return s.Home.Rules(), err
		}),
		call("POST /api/home/search", "Find entities, areas and domains that can be hidden", func(c *echo.Context, in HomeSearch) ([]home.HomeThing, error) {
			return s.Home.Hideable(c.Request().Context(), in.Text)
		}),
	}
	if s.Home == nil {
		return refusing(errHomeOff, routes...)
	}
	return routes
}
