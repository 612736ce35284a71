package txlog

import "encoding/json"

// InfoOf returns the commitInfo among a commit's actions, or nil.
func InfoOf(actions []Action) CommitInfo {
	for _, a := range actions {
		if a.CommitInfo != nil {
			return *a.CommitInfo
		}
	}
	return nil
}

// Field returns a field of a commitInfo, or nil unless it is there and is a T.
func Field[T any](info CommitInfo, name string) (value *T) {
	if json.Unmarshal(info[name], &value) != nil {
		return nil
	}
	return value
}

// Texts returns a field that is an object, such as operationParameters. Its values that are not strings stay JSON.
func (info CommitInfo) Texts(name string) map[string]*string {
	object := Field[CommitInfo](info, name)
	if object == nil {
		return nil
	}
	texts := make(map[string]*string, len(*object))
	for key, raw := range *object {
		var text *string
		if json.Unmarshal(raw, &text) != nil {
			text = new(string(raw))
		}
		texts[key] = text
	}
	return texts
}
